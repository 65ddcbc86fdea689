. "$ROOT/tests/cli/speech.sh"

test_broken_output_of_real_speech() {
    local corpus=$DATA/vctk system systems=()
    processed "$corpus/audio" pitch gain -3 pitch -500
    processed "$corpus/audio" tempo gain -3 tempo 1.25
    processed "$corpus/audio" phone gain -3 sinc 300-3400 rate 8000
    voxleak anonymise -q --key test "$corpus/manifest.tsv" -o mcadams
    sed 1d "$corpus/manifest.tsv" | cut -f1,7 | respoken anew
    processed "$corpus/audio" noise synth pinknoise vol 0.3
    processed "$corpus/audio" hiss synth whitenoise vol 0.001
    processed "$corpus/audio" cut trim 0.3 0.1
    processed "$corpus/audio" backwards reverse
    renamed mcadams swapped
    for system in */; do systems+=(--system "${system%/}=$system"); done
    exits 0 '' voxleak audit -q --original "$corpus/manifest.tsv" "${systems[@]}" -m fbank-stats \
        --replicates 20 -o out
    same "$(sed -n 's/.*The audio of \(.*\) looks broken.*/\1/p' stderr | xargs)" \
        'backwards cut hiss noise swapped'
}
