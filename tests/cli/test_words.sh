# Word and character error rates, on references as corpora have them.
. "$ROOT/tests/cli/audit_lib.sh"

# lines TEXT...: each of ten speakers has an utterance for each text.
lines() {
    local speaker n
    for speaker in {0..9}; do
        for ((n = 1; n <= $#; n++)); do echo "s$speaker-$n ${!n}"; done
    done
}

references() {
    mkdir -p data
    lines "$@" >data/text
    awk '{ print $1, substr($1, 1, 2) }' data/text >data/utt2spk
    printf 's%d f\ns%d m\n' {0..9} >data/spk2gender
}

audit() {
    voxleak audit --original data --transcripts original:x=heard --replicates 50 -o out "$@"
}

# figure METRIC [FIELD]
figure() {
    cell out/results.csv "original,x,,pretrained,asr,all,$1," "${2:-$VALUE}"
}

test_tags_are_not_words() {
    references 'YES <COMMA> GO ON' '[door slams] {breath}'
    lines 'yes go on [BLANK_AUDIO]' 'oh' >heard
    exits 0 '' audit
    holds out/run.json '20 of 20 texts hold tags such as <COMMA>, which are not counted'
    same "$(figure word_errors) of $(figure wer "$TRIALS")" '10 of 30'
    lacks out/results.csv ,cer,
    exits 0 '' audit --words exact
    same "$(figure wer "$TRIALS")" 70
}

test_an_apostrophe_is_one_however_typed() {
    references 'isnʼt it' 'o´clock'
    lines "isn't it" "o‘clock" >heard
    exits 0 '' audit
    same "$(figure word_errors)" 0
}

test_silence_is_a_reference_and_a_missing_text_is_none() {
    references 'one two three four' '' 'unknown'
    sed -i /unknown/d data/text
    lines 'one two three four' 'thank you' 'five' >heard
    exits 0 '' audit
    same "$(figure wer)" 0.5
    holds out/run.json '10 of 30 utterances have no text'

    references ''
    exits 0 '' audit
    holds out/results.csv 'the corpus has no reference texts'
}

test_unspaced_scripts_are_judged_by_characters() {
    references '明日は雨が降りますね。' '请再说一遍好不好呢谢'
    lines '明日 は 雨 が 降り ます ね' '请再说一边好不好呢谢' >heard
    lines '明日 は 飴 が 降る' '请再说一边好不好呢谢' >worse
    exits 0 '' audit --transcripts b:x=worse --by sex --tables
    same "$(figure character_errors) of $(figure cer "$TRIALS")" '10 of 200'
    same "$(cell out/results.csv b,x,,pretrained,asr,sex=f,cer_difference,original)" 0.25
    same "$(figure wer "$STATUS")" 'not computed: the texts have no spaces between words; see the CER'
    holds stdout 'Character error rate (%) by group'
    holds out/report.html '30.0% of characters'
    holds out/tables/cer-sex.tex 'Character error rate by sex'

    exits 0 '' audit --transcripts b:x=worse --require 'cer<=90%'
    exits 3 '' audit --transcripts b:x=worse --require 'cer-increase<=1%'
    exits 4 '' audit --transcripts b:x=worse --require 'wer-increase<=1%'
}

test_segmented_references_have_both_rates() {
    references '请 再 说 一遍'
    lines '请 再 说 一边' >heard
    exits 0 '' audit
    same "$(figure wer) $(figure cer)" '0.25 0.2'
    holds out/report.html 'Word error rate, %'
    holds out/report.html 'Character error rate, %'
}
