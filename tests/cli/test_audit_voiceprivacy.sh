. "$ROOT/tests/cli/audit_lib.sh"
. "$ROOT/tests/cli/corpus.sh"

# folder NAME SPEAKERS UTTERANCES: a Kaldi folder under data/. Odd speakers are women.
folder() {
    mkdir -p "data/$1"
    local speaker utterance
    for speaker in $2; do
        echo "$speaker $([ $((speaker % 2)) = 1 ] && echo f || echo m)" >>"data/$1/spk2gender"
        for utterance in $3; do
            echo "$speaker-$utterance $speaker" >>"data/$1/utt2spk"
            echo "$speaker-$utterance data/wav/$speaker-$utterance.wav" >>"data/$1/wav.scp"
        done
    done
}

# lists ENROLMENTS TESTS WOMEN MEN: the last of each are tried but never enrolled.
lists() {
    folder libri_test_enrolls "${3% *} ${4% *}" "$1"
    folder libri_test_trials_f "$3" "$2"
    folder libri_test_trials_m "$4" "$2"
    awk -v enrolled="${3% *}" "$TRY_ALL" data/libri_test_trials_f/utt2spk >data/libri_test_trials_f/trials
    awk -v enrolled="${4% *}" "$TRY_ALL" data/libri_test_trials_m/utt2spk >data/libri_test_trials_m/trials
}
TRY_ALL='{ for (i = split(enrolled, s, " "); i; i--) print s[i], $1, s[i] == $2 ? "target" : "nontarget" }'

test_the_challenges_protocol_and_files() {
    lists "1 2 3" "4 5 6 7 8 9 10" "11 13 15 17 19 21" "12 14 16 18 20 22"
    made_up_embeddings 1.5 1 data/*/utt2spk >original.tsv
    made_up_embeddings 2.5 2 data/*/utt2spk >anon.tsv
    local given=(--embeddings original:made-up=original.tsv --embeddings b2:made-up=anon.tsv -q)
    voxleak audit --original data "${given[@]}" --by gender -o out --tables >tables
    challenge_agrees data out
    holds tables "set=libri_test;gender=f"
    same "$(cell out/results.csv b2,made-up,ignorant,pretrained,speaker,sex=m,eer,)" \
        "$(cell out/results.csv "b2,made-up,ignorant,pretrained,speaker,set=libri_test;gender=m,eer_challenge,")"

    voxleak audit --original data/libri_test_trials_m "${given[@]}" -o one >/dev/null
    diff -r {out,one}/voiceprivacy/made-up/libri_test_enrolls-libri_test_trials_m_b2
    rm one/.voxleak-audit one/voiceprivacy/result_for_rank_b2 # as 0.1.0 left it
    for folder in out one; do
        voxleak audit --original data "${given[@]}" --pairs weighted -o $folder >/dev/null
        [ ! -e $folder/voiceprivacy ]
    done
}

test_anonymised_copies_are_found_as_the_challenge_lays_them_out() {
    lists 1 "2 3" "1 3 5" "2 4 6"
    local name id n=0 where
    for name in libri_test_{enrolls,trials_f,trials_m}; do
        for id in $(cut -d' ' -f1 "data/$name/utt2spk"); do
            clip "data/wav/$id.wav" $((n += 1))
            clip "data/${name}_mcadams/wav/$id.wav" $((n + 20))
        done
    done
    voxleak audit -q --original data --system mcadams=data -m fbank-stats -o out >/dev/null
    mkdir flat && cp data/*_mcadams/wav/* flat
    for where in _mcadams data/libri_test_trials_f_mcadams flat; do
        voxleak audit -q --original data --system mcadams=$where -m fbank-stats -o again >/dev/null
        cmp {out,again}/results.csv
    done
    holds out/voiceprivacy/fbank-stats/results_mcadams.csv 5,libri,test,m,anon,anon,
}

# Two sets with texts, and two of emotions. The system is "b2"; its dev set is far better hidden.
whole_challenge() {
    local set first women men name
    for set in dev:100 test:200; do
        first=${set#*:} set=libri_${set%:*}
        women=$(seq -s ' ' $((first + 1)) 2 $((first + 23))) men=$(seq -s ' ' $((first + 2)) 2 $((first + 24)))
        folder ${set}_enrolls "$women $men" "1 2 3"
        for name in "f:$women" "m:$men" "mixed:$women $men"; do
            folder ${set}_trials_${name%:*} "${name#*:}" "4 5 6 7 8 9 10"
            awk -v enrolled="${name#*:}" "$TRY_ALL" data/${set}_trials_${name%:*}/utt2spk \
                >data/${set}_trials_${name%:*}/trials
        done
        folder IEMOCAP_${set#*_} "$(seq -s ' ' $((first + 51)) $((first + 55)))" "1 2 3 4 5 6 7"
    done
    for name in data/libri*; do awk '{ print $1, "A B C D" }' "$name/utt2spk" >"$name/text"; done
    for name in data/IEMOCAP*; do
        awk '{ split("ang ang hap neu neu neu sad", e); print $1, e[substr($1, 5)] }' \
            "$name/utt2spk" >"$name/utt2emo"
    done
    sort -u data/libri*/utt2spk >speakers
    made_up_embeddings 1.5 1 speakers >original.tsv
    { grep ^1 speakers | made_up_embeddings 30 2 && grep ^2 speakers | made_up_embeddings 3 2; } >anon.tsv
    made_up_embeddings 2.5 3 speakers >retrained.tsv
    awk '{ print $1, $1 ~ /-[123]$/ ? "enrolment is left out" : "A B C D" }' speakers >original.txt
    awk '{ print $1, /^1/ ? "a B C D" : /-4 / ? "A B" : "A B C D" }' speakers >anon.txt
    sed 's/ang/Angry/' data/IEMOCAP*/utt2emo >original.emo
    awk '{ print $1, /^1/ ? "neutral" : /-4 / ? "sad" : $2 }' data/IEMOCAP*/utt2emo >anon.emo
    GIVEN=(-q --original data --embeddings original:asv=original.tsv --embeddings b2:asv=anon.tsv
        --transcripts original:asr=original.txt --transcripts b2:asr=anon.txt
        --predictions original/emotion:ser=original.emo --predictions b2/emotion:ser=anon.emo)
}

# eer_rows VECTORS NAME FIRST_NUMBER GENDERS...: cells of result_for_rank, with single spaces.
eer_rows() {
    local set gender count=0 extra=4 eer
    for set in dev test; do
        for gender in "${@:4}"; do
            eer=$(listed_eer "$1" "$1" data/libri_${set}_enrolls/utt2spk "data/libri_${set}_trials_$gender/trials")
            echo $(($3 + 3 * ($(wc -w <<<"${*:4}") > 1 && ${#gender} > 1 ? extra++ : count++))) \
                "libri $set $gender $2 $2 $(awk -v eer="$eer" 'BEGIN { printf "%.3f", 100 * eer }')"
        done
    done
}

# block TITLE: the rows under it, with single spaces.
block() {
    sed -n "/^---- $1 results/,/^\$/p" out/voiceprivacy/result_for_rank_b2 | grep '^[0-9]' | tr -s ' '
}

test_result_for_rank_has_every_figure_in_the_organisers_layout() {
    whole_challenge
    TZ=UTC SOURCE_DATE_EPOCH=1711709100 voxleak audit "${GIVEN[@]}" \
        --embeddings b2/retrained:asv=retrained.tsv -o out >stdout
    same "$(block ASV_eval)" "$(eer_rows original.tsv original 0 f m mixed)"
    same "$(block 'ASV_eval^anon')" "$(eer_rows retrained.tsv anon 2 f m mixed)"
    diff <(sed -E '/ (f|m|mixed) /{/ f .*dev|dev +f /!d; s/[ 0-9]{2}[0-9]\.[0-9]{3}$/ EER/}; s/ +EER$/ EER/' \
        out/voiceprivacy/result_for_rank_b2) - <<'FILE'
---- Time: 29-03-24_10:45 ----

---- SER results ----
   dataset split       ser      UAR ACC_ang ACC_hap  ACC_neu ACC_sad
                               mean    mean    mean     mean    mean
0  IEMOCAP   dev      anon   25.000     0.0     0.0  100.000     0.0
1  IEMOCAP   dev  original  100.000   100.0   100.0  100.000   100.0
2  IEMOCAP  test      anon   91.667   100.0   100.0   66.667   100.0
3  IEMOCAP  test  original  100.000   100.0   100.0  100.000   100.0

---- ASV_eval results ----
   dataset split gender enrollment     trial EER
0    libri   dev      f   original  original EER

---- ASR results ----
  dataset split       asr     WER
0   libri   dev  original   0.000
4   libri   dev      anon  25.000
1   libri  test  original   0.000
5   libri  test      anon   7.143

---- Time: 29-03-24_10:45 ----

---- ASV_eval^anon results ----
   dataset split gender enrollment trial EER
2    libri   dev      f       anon  anon EER
FILE
    holds out/report.html 'id="emotion"'

    # A mixed list counts in no mean. With mixed lists alone, the lazy-informed rows are shown.
    mv out with-mixed && mkdir aside && mv data/*_mixed aside
    voxleak audit "${GIVEN[@]}" -o out >stdout
    diff <(grep '^b2,asv,[a-z-]*,pretrained,speaker,all,\(eer\|targets\),' out/results.csv) \
        <(grep '^b2,asv,[a-z-]*,pretrained,speaker,all,\(eer\|targets\),' with-mixed/results.csv)
    rm -r data/*_trials_? && mv aside/* data
    voxleak audit "${GIVEN[@]}" -o out >stdout
    same "$(block ASV_eval)" "$(eer_rows anon.tsv anon 2 mixed)"
}

test_dev_and_test_are_judged_apart() {
    whole_challenge
    exits 0 "" voxleak audit "${GIVEN[@]}" --require 'wer<=60%' --require 'uar>=10%' -o out
    same "$(jq -r '.verdicts[] | select(.system == "b2" and .group == "set=libri_test") | .verdict' \
        out/run.json)" recognised
    [ "$(jq -r '.verdicts[] | select(.system == "b2" and .group == "set=libri_dev") | .verdict' \
        out/run.json)" != recognised ]
    # Each of these holds for the two sets together.
        between "$(awk -F, '$1 == "b2" && $7 == "eer_strongest" { print $10 }' out/results.csv)" 0.3 0.5
    exits 4 "" voxleak audit "${GIVEN[@]}" --require 'eer>=30%' -o out
exits 3 "" voxleak audit "${GIVEN[@]}" --require 'wer<=15%' -o out
    exits 4 "" voxleak audit "${GIVEN[@]}" --require 'uar>=30%' -o out
}

test_only_the_lists_that_were_anonymised_are_audited() {
    lists 1 "2 3" "1 3 5" "2 4 6"
    folder libri_test_trials_mixed "1 2 3 4" "2 3"
    awk -v enrolled="1 2 3 4" "$TRY_ALL" data/libri_test_trials_mixed/utt2spk >data/libri_test_trials_mixed/trials
    local name id n=0
    for id in $(cut -d' ' -f1 data/*/utt2spk | sort -u); do
        clip "data/wav/$id.wav" $((n += 1))
        clip "copies/$id.wav" $((n + 20))
    done
    for name in enrolls_a trials_f_a trials_m_a enrolls_b trials_mixed_b; do
        mkdir data/libri_test_$name
        awk '{ print $1, "copies/" $1 ".wav" }' "data/libri_test_${name%_?}/utt2spk" >data/libri_test_$name/wav.scp
    done
    for name in a:"f m" b:mixed; do
        voxleak audit -q --original data --system "b2=_${name%:*}" -m fbank-stats -o out >stdout
        same "$(block ASV_eval | cut -d' ' -f4 | xargs)" "${name#*:}"
    done
}

test_a_mixed_list_draws_a_notice_only_if_its_audio_is_other() {
    lists 1 "2 3" "1 3 5" "2 4 6"
    folder libri_test_trials_mixed "1 2 3 4" "2 3"
    awk -v enrolled="1 2 3 4" "$TRY_ALL" data/libri_test_trials_mixed/utt2spk >data/libri_test_trials_mixed/trials
    sort -u data/*/utt2spk | made_up_embeddings 1 1 >original.tsv
    exits 0 "" voxleak audit --original data --embeddings original=original.tsv -o out
    lacks stderr "listed again"
    sed -i 's|wav/2-3|other/2-3|' data/libri_test_trials_mixed/wav.scp
    exits 0 "such as '2-3', counts once; repeats in all: 1" \
        voxleak audit --original data --embeddings original=original.tsv -o out
}

test_result_for_rank_has_every_set_and_every_emotion() {
    lists 1 "2 3" "1 3 5" "2 4 6"
    made_up_embeddings 1 1 data/*/utt2spk >vectors.tsv
    local set
    for set in {11..43}; do
        folder E${set}_dev $set "${set: -1} 1${set: -1}"
        awk '{ print $1, "mood" substr($1, 4) }' data/E${set}_dev/utt2spk >data/E${set}_dev/utt2emo
    done
    cat data/*/utt2emo >emotions
    voxleak audit -q --original data --embeddings original:asv=vectors.tsv --embeddings b2:asv=vectors.tsv \
        --predictions original/emotion:ser=emotions --predictions b2/emotion:ser=emotions --replicates 0 -o out >stdout
    same "$(block SER | awk 'END { print NR, NF }')" "66 25"
}
