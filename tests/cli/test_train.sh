. "$ROOT/tests/cli/corpus.sh"
. "$ROOT/tests/cli/audit_lib.sh"

# The smallest fixture network, as ./start.
start() {
    voxleak convert -q "$FIXTURES/training" --as ecapa-voxceleb -o start >/dev/null
}

test_the_same_model_on_every_isa_and_thread_count() {
    start
    voices in 5 2
    local recipe isa threads=1 given
    sox in/s1/1.wav -r 22050 in/s1/3.wav repeat 8
    sox in/s2/1.wav in/s2/3.wav repeat 19
    for recipe in fine-tune challenge; do
        given=(in --from start --recipe $recipe --epochs 1 --batch 3 -q)
        voxleak train "${given[@]}" --threads 1 -o first
        for isa in portable avx2 avxvnni avx512 avx512vnni zen4 neon dotprod; do
            voxleak embed -q -m start --isa $isa in/s1/1.wav &>/dev/null || continue # this CPU lacks it
            voxleak train "${given[@]}" --isa "$isa" --threads $((++threads)) -o "$isa"
            cmp first "$isa"
        done
        rm portable
    done
    voxleak train "${given[@]}" --seed 1 -o other
    [ "$(voxleak embed -q -m other in/s1/1.wav)" != "$(voxleak embed -q -m first in/s1/1.wav)" ]
}

test_it_tunes_a_file_of_the_first_release_and_shows_how_that_goes() {
    local released=$ROOT/tests/compat/releases/0.1.0/home/models/e-vpc.safetensors
    voices in 5 3
    exits 0 "training on 3 speakers, with 2 held out: 2 epochs of 2 steps of 4 crops" \
        voxleak train in --from "$released" --held-out 2 --batch 4 -o out/tuned --json
    holds stderr "before training: validation EER"
    holds stderr "$(jq -r '.epochs[2] | "\(.loss) \(100 * .eer)"' stdout |
        xargs printf 'epoch 2: loss %.3f, validation EER %.1f%%')"
    same "$(jq -c '[.output, .speakers, .held_out, .steps, .epochs[0].loss]' stdout)" '["out/tuned",3,2,4,null]'
    same "$(ls -A out)" tuned
    same "$(voxleak inspect out/tuned --json | jq -r '.architecture, .sources.start' | xargs)" \
        "e-vpc $(voxleak inspect "$released" --json | jq -r .content_hash)"
    voxleak train in --from out/tuned --epochs 1 -q -o again
    voxleak embed -q -m again --precision int8 in >/dev/null
}

test_a_classifier_trains_as_its_speaker_model_does() {
    voices in 2 2
    voxleak convert -q "$FIXTURES/families/ecapa-accents" -o accents >/dev/null
    voxleak convert -q "$FIXTURES/families/ecapa-accents" --as ecapa-voxceleb -o bare >/dev/null
    voxleak train -q in --from accents -o first
    voxleak train -q in --from bare -o second
    same "$(voxleak embed -q -m first in)" "$(voxleak embed -q -m second in)"
    exits 2 "is not a classifier" voxleak classify -m first in
}

test_bad_input_is_a_clear_error() {
    start
    tiny asr
    voices in 3 2
    voices lonely 1 3
    cp start kept
    ln start link
    exits 1 "lonely has one speaker" voxleak train lonely --from start -o out
    exits 1 "has no speaker" voxleak train in/s1/1.wav --from start -o out
    exits 1 "leaves fewer than two to train on" voxleak train in --from start --held-out 2 -o out
    exits 1 "cannot hold out 4 speakers" voxleak train in --from start --held-out 4 -o out
    exits 1 "an utterance of 3 s" voxleak train in --from start --recipe challenge -o out
    exits 1 "is not finite; lower --rate" voxleak train in --from start --rate 1e30 -o out
    exits 1 "is not finite; lower --rate" voxleak train in --from start --rate 1e30 --epochs 1 -o out
    exits 2 "asr cannot be trained" voxleak train in --from asr -o out
    exits 2 "fbank-stats cannot be trained" voxleak train in --from fbank-stats -o out
    exits 2 "needs --from MODEL" voxleak train in -o out
    exits 2 "no recipe 'fast'" voxleak train in --from start --recipe fast -o out
    exits 2 "--batch is from 2" voxleak train in --from start --batch 1 -o out
    exits 2 "--epochs is from 1" voxleak train in --from start --epochs 0 -o out
    exits 2 "in fp32" voxleak train in --from start --precision int8 -o out
    exits 2 "is an input" voxleak train in --from start -o link
    exits 2 "is an input" voxleak train in --from start -o in/s1/1.wav
    cmp start kept
    exits 1 "not a regular file" voxleak train in --from start -o in
    echo broken >in/s1/3.wav
    exits 1 "s1/3.wav" voxleak train in --from start -o out
    [ ! -e out ]
    exits 0 "skipped: " voxleak train in --from start --skip-bad -o out
}

# hummed FIRST LAST: a manifest of synthetic speakers, every other number of that range, with audio
# in in/ and disguised/. A speaker is a faint pulsing tone. The disguise adds two loud ones at random.
hummed() {
    local speaker id first second x=$1 pulse=(tremolo 2 100)
    mkdir -p in disguised
    printf 'utt\tpath\tspeaker\n'
    for speaker in $(seq "$1" 2 "$2"); do
        for id in "$speaker"-{1..6}; do
            sox -R -D -n -r 16000 -b 16 "in/$id.wav" synth 0.5 sine $((3000 + 150 * speaker)) \
                "${pulse[@]}" vol 0.1 pad 0 0.0$((10 + ${id#*-}))
            x=$(((16807 * x + 12345) % 2147483647))
            first=$((200 + x % 4 * 200)) second=$((1200 + x % 3 * 400))
            sox -R -D -n -r 16000 -p synth 0.5 sine $first sine $second remix - "${pulse[@]}" vol 0.6 |
                sox -R -m - "in/$id.wav" -b 16 "disguised/$id.wav"
            printf '%s\t%s.wav\ts%s\n' "$id" "$id" "$speaker"
        done
    done
}

# The manifest on standard input, with its speakers dealt out at random.
shuffled() {
    awk -F '\t' -v OFS='\t' 'NR == 1 { print; next }
        { x = (16807 * x + 12345) % 2147483647; place = 1 + x % ++rows
          speaker[rows] = speaker[place]; speaker[place] = $3; row[rows] = $1 OFS $2 }
        END { for (i = 1; i <= rows; i++) print row[i], speaker[i] }'
}

test_a_trained_attacker_learns_from_true_labels_and_not_from_shuffled_ones() {
    tiny e-vpc
    hummed 0 24 >others.tsv
    hummed 1 23 >audited.tsv
    cp others.tsv disguised/true.tsv
    cp audited.tsv in/true.tsv
    shuffled <others.tsv >disguised/shuffled.tsv
    shuffled <audited.tsv >in/shuffled.tsv
    local given=(-q -m e-vpc --system b2=disguised --train-epochs 8 --no-undo --back-end none --replicates 100 --threads 1)
    local trained=b2,trained,semi-informed,retrained,speaker,all,eer,
    voxleak audit "${given[@]}" --original in/true.tsv --train b2=disguised/true.tsv -o true >/dev/null
    voxleak audit "${given[@]}" --original in/true.tsv --train b2=disguised/shuffled.tsv -o misled >/dev/null
    voxleak audit "${given[@]}" --original in/shuffled.tsv --train b2=disguised/shuffled.tsv -o blind >/dev/null
    between "$(cell true/results.csv b2,e-vpc,lazy-informed,pretrained,speaker,all,eer,)" 0.33 0.55
    between "$(cell true/results.csv $trained)" 0 0.27
    between "$(cell misled/results.csv $trained)" 0.33 0.55
    between "$(cell blind/results.csv $trained $LOW)" 0.35 0.5
    between "$(cell blind/results.csv $trained $HIGH)" 0.5 0.65
}

test_an_audit_trains_once_for_all_that_decides_the_model() {
    start
    voices in 3 2
    voices all 23 2
    rm -r all/s[1-3]
    voxleak anonymise -q in --alpha 0.8 -o b2
    local given=(--original in --system b2=b2 -m fbank-stats -m start --train b2=all --replicates 0 --threads 1)
    exits 0 "trained on only 20 speakers" voxleak audit "${given[@]}" -o first
    holds stderr "training on 18 speakers, with 2 held out"
    lacks first/run.json "A speaker model retrained on"
    exits 0 "" voxleak audit "${given[@]}" -o again
    lacks stderr "training on"
    cmp first/results.csv again/results.csv

    # It is the model that `voxleak train` makes.
    voxleak train all --from start -o own -q --json >own.json
    same "$(jq -r '.models[] | select(.name == "trained") | .sha256' first/run.json)" \
        "$(voxleak inspect own --json | jq -r .content_hash)"
    near "$(cell first/results.csv b2,trained,semi-informed,retrained,speaker,all,eer_validation,)" \
        "$(jq .eer own.json)" 1e-6

    rm -r all/s[12]?
    voxleak audit -q "${given[@]}" -o out >/dev/null
    given+=(--train-epochs 1 -o out)
    exits 0 "training on" voxleak audit "${given[@]}"
    exits 0 "training on" voxleak audit "${given[@]}" --no-cache
    same "$(find out -name '*.safetensors*')" ""
    truncate -s -4 home/cache/*/trained.safetensors
    exits 0 "training on" voxleak audit "${given[@]}"
    exits 0 "training on" voxleak audit "${given[@]}" --seed 1
    mv all/s4/2.wav all/s5/0.wav # the same samples in the same order, under another speaker
    exits 0 "training on" voxleak audit "${given[@]}"
    clip all/s9/1.wav 7
    exits 0 "training on" voxleak audit "${given[@]}"
    voxleak cache --erase -m trained >/dev/null
    same "$(find home -name trained.safetensors)" ""
}

test_an_audit_refuses_to_train_on_what_it_tests() {
    start
    voices in 3 2
    voxleak anonymise -q in --alpha 0.8 -o b2
    local given=(--original in --system b2=b2 -o out)
    exits 1 "speaker s1 is also in in; an attacker must be trained on other speakers" \
        voxleak audit "${given[@]}" -m start --train b2=b2
    mkdir renamed
    cp -r b2/s1 renamed/a
    cp -r b2/s2 renamed/b
    exits 1 "the audio of 'a/1' is also in b2" voxleak audit "${given[@]}" -m start --train b2=renamed
    exits 2 "starts from an ECAPA speaker model" voxleak audit "${given[@]}" -m fbank-stats --train b2=renamed
    exits 2 "every shard would train" voxleak audit "${given[@]}" -m start --train b2=renamed --shard 1/2
    exits 2 "goes with --train" voxleak audit "${given[@]}" -m start --train-epochs 3
    exits 2 "already has a model called" voxleak audit "${given[@]}" -m start --train b2=a --train b2=b
}
