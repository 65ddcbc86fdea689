. "$ROOT/tests/cli/audit_lib.sh"

test_callers_are_recognised_on_their_channel_without_the_pauses() {
    "$ROOT/bench/calls" "$DATA/vctk/manifest.tsv" calls
    local audit=(voxleak audit --original calls/manifest.tsv --replicates 0 --back-end none -o out)
    exits 0 'were averaged in 55 of 55 utterances' "${audit[@]}" -m fbank-stats
    holds stderr '--speech-only drops them'
    exits 0 '' "${audit[@]}" -m "$MODELS/ecapa-voxceleb.safetensors" --channel 1 --speech-only
    between "$(cell out/results.csv original,ecapa-voxceleb,original,pretrained,speaker,all,eer,)" 0 0.07
}
