# What the audit's tests share.

# plant [-v per_accent=N]: writes the planted corpus here; plant.awk says what is true of it.
plant() {
    awk "$@" -f "$FIXTURES/planted/plant.awk"
}

# cell FILE CELLS [N]: the Nth field after CELLS, in the one row of a CSV file that begins with them.
cell() {
    tr -d '"' <"$1" | awk -v start="$2," -v n="${3:-1}" '
        index($0, start) == 1 { split(substr($0, length(start) + 1), rest, ","); print rest[n]; found++ }
        END { if (found != 1) { print found + 0 " rows begin with " start > "/dev/stderr"; exit 1 } }'
}

# The fields that follow `versus` in results.csv, for `cell`.
VALUE=1 LOW=2 HIGH=3 P=4 SPEAKERS=5 TRIALS=6 STATUS=7

# between VALUE LEAST MOST
between() {
    awk -v x="$1" -v a="$2" -v b="$3" 'BEGIN { exit !(x ~ /[0-9]/ && x + 0 >= a && x + 0 <= b) }' ||
        fail "got '$1', expected $2 to $3"
}

# listed_eer ENROLLED TESTED ENROLLS TRIALS: the EER of speakers enrolled with the mean of their raw
# vectors, by SpeechBrain's rule. A speaker's utterances have ids that begin with the speaker's.
listed_eer() {
    awk 'FNR == 1 { file++ }
         file == 1 { enrolled[$1] = $0 }
         file == 2 { tested[$1] = $0 }
         file == 3 { speaker = $1; sub(per_speaker, "", speaker); size = split(enrolled[$1], x)
                     for (d = 2; d <= size; d++) sum[speaker, d] += x[d] }
         file == 4 { split(tested[$2], x); ab = aa = bb = 0
                     for (d = 2; d <= size; d++) { ab += sum[$1, d] * x[d]; aa += sum[$1, d] ^ 2; bb += x[d] ^ 2 }
                     printf "%.12f %s\n", ab / sqrt(aa * bb), $3 }' per_speaker="${UTTERANCE_SUFFIX:--[0-9]+$}" "$@" |
        sort -g | awk '{ target[NR] = $2 == "target"; targets += target[NR] }
            END { fpr = best = 1
                  for (i = 1; i <= NR; i++) {
                      if (target[i]) fnr += 1 / targets; else fpr -= 1 / (NR - targets)
                      gap = fpr > fnr ? fpr - fnr : fnr - fpr
                      if (gap < best - 1e-12) { best = gap; eer = (fpr + fnr) / 2 }
                  }
                  printf "%.8f\n", eer }'
}

# made_up_embeddings NOISE SEED UTT2SPK...: a vector for each utterance, near its speaker's, and of
# any length.
made_up_embeddings() {
    awk -v noise="$1" -v seed="$2" '
        function unit() { return (state = state * 48271 % 2147483647) / 2147483647 - 0.5 }
        { line = $1
          state = 1000003 * NR % 2147483647 + seed; unit(); unit(); scale = 0.6 + unit()
          for (d = 0; d < 12; d++) own[d] = noise * unit()
          state = 7919 * $2 + 1; unit(); unit()
          for (d = 0; d < 12; d++) line = line sprintf("\t%.4f", scale * (unit() + own[d]))
          print line }' "${@:3}"
}

# challenge_agrees DATA OUT: VoicePrivacy's files for libri_test, from original.tsv and anon.tsv.
challenge_agrees() {
    local data=$1 base=$2/voiceprivacy/made-up gender row=0 enrol trial folder eer
    same "$(head -1 "$base/results_b2.csv")" ,dataset,split,gender,enrollment,trial,EER
    same "$(wc -l <"$base/results_b2.csv")" 7
    for gender in f m; do
        for enrol_trial in original,original original,anon anon,anon; do
            enrol=${enrol_trial%,*} trial=${enrol_trial#*,}
            folder=$base/libri_test_enrolls$([ "$enrol" = original ] || echo _b2)
            folder+=-libri_test_trials_$gender$([ "$trial" = original ] || echo _b2)
            eer=$(UTTERANCE_SUFFIX='-.*' listed_eer "$enrol.tsv" "$trial.tsv" \
                "$data/libri_test_enrolls/utt2spk" "$data/libri_test_trials_$gender/trials")
            near "$(cat "$folder/EER")" "$eer" 1e-7
            near "$(cell "$base/results_b2.csv" "$row,libri,test,$gender,$enrol,$trial")" "${eer}e2" 0.00051
            cmp <(cut -d' ' -f1,2 "$folder/scores") <(cut -d' ' -f1,2 "$data/libri_test_trials_$gender/trials")
            row=$((row + 1))
        done
    done
    local lazy=b2,made-up,lazy-informed,pretrained,speaker mean
    mean=$(awk '{ sum += $1 } END { printf "%.9f", sum / 2 }' "$base"/*_b2-*/EER)
    near "$(cell "$2/results.csv" $lazy,set=libri_test,eer_challenge,)" "$mean" 1e-7
    near "$(cell "$2/results.csv" $lazy,all,eer,)" "$mean" 1e-7
    same "$(jq -r '.settings | .pairs + " " + .eer' "$2/run.json")" "voiceprivacy speechbrain"
}
