. "$ROOT/tests/cli/corpus.sh"

# listed COUNT TEXT CORPUS...: it lists that many utterances, whose audio is not here.
listed() {
    exits 1 "$2" stats "${@:3}"
    same "$(grep -c 'cannot open' stderr)" "$1"
    holds stderr "stopped by $1 problems"
}

test_published_lists_are_read() {
    local formats=$DATA/formats
    listed 30 '/cv-valid-test/sample-000000.mp3' "$formats/commonvoice1_cv-valid-test.head.csv"
    listed 30 '/common_voice_en_78545.mp3' "$formats/commonvoice6.1_validated.head.tsv"
    listed 30 '/common_voice_en_41047776.mp3' "$formats/commonvoice19_validated.head.tsv"
    listed 30 '/sample-001005.mp3' "$formats/commonaccent_test.head.csv"
    listed 734 'wav.scp:1: data/libri_test/wav/121-123852-0000.wav' "$DATA/vpc-lists/libri_test_trials_f"
}

test_published_speaker_tables_label_their_folders() {
    mkdir -p VCTK
    cp -r "$DATA/vctk/audio" VCTK/wav48
    cp "$DATA/formats/vctk_speaker-info.txt" VCTK/speaker-info.txt
    voxleak audit -q --original VCTK -m fbank-stats --by sex -o published >/dev/null
    voxleak audit -q --original "$DATA/vctk/manifest.tsv" -m fbank-stats --by sex -o listed >/dev/null
    holds published/results.csv sex=f
    cmp <(grep ',eer,' published/results.csv) <(grep ',eer,' listed/results.csv)
}

test_trained_weights_give_the_same_bits_however_they_are_run() {
    local model=$MODELS/ecapa-voxceleb.safetensors files=("$DATA"/speechocean762/audio/0024/*)
    voxleak embed -m "$model" --no-cache --threads 1 "${files[@]:0:5}" -o one.tsv
    voxleak embed -m "$model" --no-cache --threads 3 "${files[@]:0:5}" | cmp - one.tsv
    voxleak embed -m "$model" --no-cache --isa portable "${files[0]}" | cmp - <(head -n 1 one.tsv)
}
