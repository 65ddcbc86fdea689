# Le et al. (Interspeech 2021) publish this count for their recogniser's output.
test_the_published_word_errors() {
    local lists=$DATA/asr-hypotheses
    awk -v OFS='\t' 'BEGIN { print "utt", "speaker", "text" }
        { id = $1; split(id, part, "-"); $1 = ""; gsub(/\t/, " "); print id, part[1], $0 }' \
        "$lists/test-clean.ref.txt" >corpus.tsv
    voxleak audit -q --original corpus.tsv --words exact -o out \
        --transcripts "original:rnnt=$lists/test-clean.rnnt.hyp.txt" >/dev/null
    same "$(grep ',word_errors,' out/results.csv | cut -d , -f 9,14)" 1921,52576
}

# counts LIST: its targets and non-targets, as eval reads them
counts() {
    awk '{ print $1 ~ /^[01]$/ ? $2 " " $3 : $1 " " $2, NR / 7 }' "$1" >scores
    voxleak eval -q scores --trials "$1" --json | jq -c '[.targets, .nontargets]'
}

test_published_trial_lists_are_read() {
    local voxceleb=$DATA/formats/voxceleb1_veri_test.head.txt
    same "$(counts "$DATA/vpc-lists/libri_test_trials_f/trials")" '[548,11196]'
    same "$(counts "$voxceleb")" "[$(grep -c ^1 "$voxceleb"),$(grep -c ^0 "$voxceleb")]"
}
