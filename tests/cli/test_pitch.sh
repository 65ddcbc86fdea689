# The correlation of pitch, on tones whose pitch moves in a line: 1 if both rise, -1 if one falls.
. "$ROOT/tests/cli/audit_lib.sh"

# tone FILE WAVE...
tone() {
    mkdir -p "${1%/*}"
    sox -R -D -r 8000 -n -b 16 "$1" synth 0.5 "${@:2}" vol 0.3
}

# Ten speakers, of whom the odd ones are women. `kept` moves every voice up, and `half` turns the
# men's tunes over and the first woman's into noise.
tunes() {
    local s
    echo utt,path,speaker,sex >corpus.csv
    for s in {1..10}; do
        echo "u$s,plain/u$s.wav,$s,$([ $((s % 2)) = 1 ] && echo f || echo m)" >>corpus.csv
        tone plain/u$s.wav triangle $((100 + s)):$((150 + s))
        tone kept/u$s.wav triangle $((200 + s)):$((260 + s))
    done
    cp -r kept half
    for s in 2 4 6 8 10; do tone half/u$s.wav triangle $((260 + s)):$((200 + s)); done
    tone half/u1.wav whitenoise
}

audit() {
    voxleak audit -q --original corpus.csv -m fbank-stats -o out "$@"
}

# figure SYSTEM GROUP METRIC [FIELD]
figure() {
    cell out/results.csv "$1,,,,pitch,$2,$3," "${4:-1}"
}

outcomes() {
    jq -r '[.requirements[].outcome] | join(", ")' out/run.json
}

test_a_kept_tune_passes_and_a_lost_one_fails() {
    tunes
    local given=(--system kept=kept --system half=half --by sex --require 'pitch-correlation>=0.7'
        --require 'group-pitch-correlation>=10%')
    exits 3 "" audit "${given[@]}" --tables --threads 1
    same "$(outcomes)" "met, missed, met, missed"
    near "$(figure kept all pitch_correlation)" 1 0.002
    near "$(figure half all pitch_correlation)" -0.1 0.002
    near "$(figure half sex=f pitch_correlation)" 0.8 0.002
    near "$(figure half sex=m pitch_correlation)" -1 0.002
    between "$(figure half all pitch_correlation $LOW)" -0.9 -0.5
    same "$(figure half all pitch_lost)" 1
    holds out/pitch.csv "half,u1,0,0,0,counts as 0"
    holds out/run.json "of half is 0 for 1 of 10 utterances, such as u1:"
    holds stdout "pitch-correlation>=0.7 on half: missed, at -0.10 ["
    holds stdout "Correlation of pitch"
    holds out/report.html 'id="pitch"'
    lacks out/verdicts.csv pitch

    mv out first
    exits 3 "" audit "${given[@]}" --threads 3
    cmp {first,out}/pitch.csv
    voxleak report -q first >stdout
    holds first/report.html 'id="pitch"'
}

test_no_rule_is_met_without_evidence() {
    tunes
    local s rules=(--require 'pitch-correlation>=0' --require 'group-pitch-correlation>=0')
    for s in 2 4 6 8 10; do tone plain/u$s.wav whitenoise vol 0.$s; done
    exits 4 "" audit --system kept=kept --by sex "${rules[@]}"
    same "$(outcomes)" "met, not enough data"
    same "$(figure kept all pitch_correlation $TRIALS) $(figure kept all pitch_left_out)" "5 5"
    holds out/run.json "leaves out 5 of 10 utterances"

    exits 4 "" audit --system kept=kept --no-pitch "${rules[@]:0:2}"
    holds out/run.json "Pitch correlation: --no-pitch was given."

    for s in 1 3 5 7 9; do tone plain/u$s.wav triangle $((100 + s)); done
    exits 4 "" audit --system kept=kept "${rules[@]}"
    same "$(outcomes)" "not enough data, not enough data"
    holds out/run.json "Pitch correlation: no original has"
    lacks out/report.html 'id="pitch"'

    exits 4 "" audit "${rules[@]}"
    exits 2 "go with >=" audit --require 'pitch-correlation<=0.3'
}

test_each_of_the_challenges_sets_must_keep_its_tunes() {
    tunes
    local set s
    for set in dev:1 test:2; do
        mkdir -p data/libri_${set%:*}_trials_f
        for s in $(seq ${set#*:} 2 10); do
            echo "u$s $s" >&3
            echo "u$s plain/u$s.wav" >&4
        done 3>data/libri_${set%:*}_trials_f/utt2spk 4>data/libri_${set%:*}_trials_f/wav.scp
        echo "u${set#*:} u$s nontarget" >data/libri_${set%:*}_trials_f/trials
    done
    exits 3 "" voxleak audit -q --original data --system half=half -m fbank-stats -o out \
        --require 'pitch-correlation>=0'
    near "$(figure half set=libri_dev set_pitch_correlation)" 0.8 0.002
    same "$(jq -r '.requirements[0].group' out/run.json)" set=libri_test
}
