# Emotion, and words in a corpus without texts.
. "$ROOT/tests/cli/audit_lib.sh"
. "$ROOT/tests/cli/corpus.sh"

test_each_speaker_and_each_of_their_emotions_counts_the_same() {
    # Women have 1 sad and 3 happy utterances, and men 1 and 7. The system makes women sound happy.
    awk 'BEGIN { print "utt,path,speaker,sex,Emotion"
                 for (s = 0; s < 20; s++) for (u = 0; u < (s % 2 ? 8 : 4); u++)
                     print s "-" u "," s "-" u ".wav," s "," (s % 2 ? "m" : "f") "," (u ? "Happy" : "sadness") }' >corpus.csv
    awk -F, 'NR > 1 { print $1, $5 == "Happy" ? "hap" : "sad" }' corpus.csv >original.txt
    awk -F, 'NR > 1 { print $1, $5 == "Happy" || $4 == "f" ? "hap" : "sad" }' corpus.csv >anon.txt
    local given=(-q --original corpus.csv --by sex --predictions original/emotion:ser=original.txt
        --predictions b/emotion:ser=anon.txt -o out) row=b,ser,,pretrained,emotion
    exits 0 "" voxleak audit "${given[@]}" --require 'uar>=55%' --tables
    holds stdout "Emotion: UAR"
    same "$(cell out/results.csv original,ser,,pretrained,emotion,all,emotion_uar,)" 1
    same "$(cell out/results.csv $row,all,emotion_uar,)" 0.75
    same "$(cell out/results.csv $row,all,emotion_uar_difference,original)" -0.25
    same "$(cell out/results.csv $row,sex=f,emotion_uar,)" 0.5
    same "$(cell out/results.csv $row,emotion=sadness,emotion_recall,)" 0.5
    lacks out/verdicts.csv emotion
    exits 3 "" voxleak audit "${given[@]}" --require 'group-uar>=80%'
    exits 3 "" voxleak audit "${given[@]}" --require 'uar>=95%'
    exits 2 "go with >=" voxleak audit "${given[@]}" --require 'uar<=95%'
}

# The two folds' models have one set of weights, under labels that share no place.
test_each_speaker_is_judged_by_the_model_of_their_fold() {
    voices in 4 2
    cp -r "$FIXTURES/families/wav2vec2-labels" other
    jq '.id2label = {"0": "ang", "1": "hap", "2": "sad", "3": "neu"}' \
        "$FIXTURES/families/wav2vec2-labels/config.json" >other/config.json
    voxleak convert -q "$FIXTURES/families/wav2vec2-labels" -o ser-1
    voxleak convert -q other -o ser-2
    local s u
    echo utt,path,speaker,fold,emotion >corpus.csv
    for s in 1 2 3 4; do
        for u in 1 2; do
            echo "$s-$u,in/s$s/$u.wav,$s,$((1 + s % 2)),$(voxleak classify -q --json \
                -m ./ser-$((1 + s % 2)) in/s$s/$u.wav | jq -r '.[0].label')" >>corpus.csv
        done
    done
    voxleak audit -q --original corpus.csv -m 'own=ser-{fold}' -m first=./ser-1 -o out >stdout
    same "$(cell out/results.csv original,own,,pretrained,emotion,all,emotion_uar,)" 1
    same "$(cell out/results.csv original,first,,pretrained,emotion,all,emotion_uar,)" 0.5
    holds out/run.json "fold 2 of own"

    cut -d, -f1-3,5 corpus.csv >foldless.csv
    exits 1 "needs the fold of" voxleak audit --original foldless.csv -m 'ser-{fold}' -o out
    rm ser-2
    exits 1 ser-2 voxleak audit --original corpus.csv -m 'ser-{fold}' -o out
}

test_without_texts_the_original_s_reading_is_the_reference() {
    awk 'BEGIN { print "utt,path,speaker"; for (i = 0; i < 60; i++) print "u" i ",u" i ".wav,s" i % 6 }' >corpus.csv
    awk -F, 'NR > 1 { print $1, "one two three four" }' corpus.csv >original.txt
    awk -F, 'NR > 1 { print $1, "One, too three four." }' corpus.csv >anon.txt
    local given=(-q --original corpus.csv --transcripts original:asr=original.txt
        --transcripts b:asr=anon.txt -o out)
    exits 0 "" voxleak audit "${given[@]}" --require 'words-changed<=40%'
    same "$(cell out/results.csv b,asr,,pretrained,asr,all,words_changed,)" 0.25
    same "$(cell out/results.csv b,asr,,pretrained,asr,all,wer,)" ""
    holds out/report.html "recogniser&#39;s own reading"
    holds out/report.html "Words changed"
    exits 3 "" voxleak audit "${given[@]}" --require 'words-changed<=10%'
    exits 4 "" voxleak audit "${given[@]}" --require 'wer<=40%'
}
