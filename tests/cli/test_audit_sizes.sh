# Audits of very few speakers, and of very many.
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

# 10,000 speakers on a circle, each with their own point. Every other speaker's two tests come from
# the far side, where they rank last.
test_ten_thousand_speakers_get_a_line_up() {
    awk 'BEGIN {
        print "utt,speaker" >"many.csv"
        for (s = 0; s < 10000; s++) {
            for (u = 0; u < 3; u++) {
                print s "-" u "," s >"many.csv"
                angle = (s + (u > 0 && s % 2 ? 5000.3 : u / 100)) * 6.283185307 / 10000
                printf "%d-%d\t%.8f\t%.8f\n", s, u, cos(angle), sin(angle)
            }
        }
    }' >many.tsv
    voxleak audit --original many.csv --embeddings original=many.tsv --replicates 40 -q -o out --tables >tables
    local all=original,imported,original,pretrained,speaker,all r=out/results.csv
    same "$(cell $r $all,rank1, $SPEAKERS) $(cell $r $all,singling_out, $SPEAKERS)" "10000 10000"
    between 0.5 "$(cell $r $all,rank1, $LOW)" "$(cell $r $all,rank1, $HIGH)"
    between "$(cell $r $all,rank1, $LOW)" 0.42 0.5
    same "$(cell $r $all,linkability,)" "$(cell $r $all,rank1,)"
    between "$(cell $r $all,singling_out,)" 0.45 1
    holds tables "with a sample of 500 utterances"
    same "$(jq -c '.settings | [.pairs, .pairs_per_class]' out/run.json)" '["sampled",50]'
}

test_a_missing_line_up_is_named() {
    printf '%s\n' {1..6}-{1,2} 7-{1..3} 8-{1..3} | sed 's/\(.\).*/& \1/' >utt2spk
    made_up_embeddings 0.5 1 utt2spk >vectors.tsv
    { echo utt,speaker && tr ' ' , <utt2spk; } >some.csv
    voxleak audit --original some.csv --embeddings original=vectors.tsv -q -o out --tables >tables
    same "$(cell out/results.csv original,imported,original,pretrained,speaker,all,singling_out, $SPEAKERS)" 2

    grep -v '^[78]' some.csv >pairs.csv
    voxleak audit --original pairs.csv --embeddings original=vectors.tsv -q -o out --tables >tables
    holds tables "Singling out: it needs speakers with three utterances"

    sed '1s/$/,text/; 2,$s/$/,the same words/' some.csv >texts.csv
    printf '1-1 1-2 target\n1-1 2-2 nontarget\n' >list
    voxleak audit --original texts.csv --embeddings original=vectors.tsv --trials list --exclude text -q -o out --tables >tables
    holds tables "Ranks and linkability: too few utterances"
}
