# Audits of few speakers.
. "$ROOT/tests/cli/audit_lib.sh"

test_four_speakers_get_no_interval() {
    plant -v per_accent=2
    head -n 41 corpus.tsv >few.tsv
    local system given=()
    for system in original leaky; do
        given+=(--embeddings $system:timbre=$system.timbre.tsv --predictions $system:accents=$system.labels
            --transcripts $system:words=$system.text)
    done
    voxleak audit --original few.tsv "${given[@]}" --by sex -q -o out >/dev/null
    between "$(cell out/results.csv leaky,words,,pretrained,asr,all,wer,)" 0.1 0.3
    same "$(awk -F, 'NR > 1 && $10 $11 != ""' out/results.csv)" ""
    same "$(awk -F, 'NR > 1 && $9 $10 != ""' out/det.csv)" ""
}

# Widening the interval of the best attacker alone would take it to 50.5%.
test_six_speakers_can_be_recognised() {
    printf '%s\n' {1..6}-{1..6} | sed 's/\(.\).*/& \1/' >utt2spk
    { echo utt,speaker && tr ' ' , <utt2spk; } >six.csv
    made_up_embeddings 0.5 99 utt2spk >original.tsv
    made_up_embeddings 2.1 5000 utt2spk >noisy.tsv
    voxleak audit --original six.csv --embeddings original=original.tsv --embeddings noisy=noisy.tsv -q -o out >/dev/null
    between "$(grep '^noisy,.*,speaker,all,eer_strongest,' out/results.csv | cut -d, -f11)" 0.4 0.499
}
