. "$ROOT/tests/cli/corpus.sh"

samples() {
    sox "$1" -t s16 - | od -An -v -td2 -w2
}

test_mcadams_agrees_with_numpy() {
    voxleak anonymise -q "$FIXTURES/audio/low.wav" -o out --alpha 0.8
    near "$(paste <(samples out/low.wav) <(samples "$FIXTURES/audio/low-mcadams-0.8.wav") |
        awk 'NF != 2 { worst = 99 } ($1 - $2) ^ 2 > worst { worst = ($1 - $2) ^ 2 } END { print worst + 0 }')" 0 1
}

test_mcadams_gives_the_same_bits_on_every_cpu() {
    voxleak anonymise -q "$FIXTURES/audio/stereo-44100.flac" -o out --alpha 0.6
    same "$(soxi -r out/stereo-44100.wav) $(soxi -c out/stereo-44100.wav)" '44100 1'
    same "$(sha256sum <out/stereo-44100.wav | cut -c1-16)" 22d5d3d5a72bddd2
}

test_digital_silence_and_pure_tones_stay_tame() {
    sox -D -n -r 16000 -b 16 tone.wav synth 0.3 sine 440 vol 0.5 pad 0.2 0.2
    voxleak anonymise -q tone.wav -o out --alpha 0.5
    same "$(samples out/tone.wav | sed -n 1,2500p | sort -u | tr -d ' ')" 0
}

test_a_key_draws_alpha_by_id_or_by_speaker() {
    clip in/s/1.wav 1
    cp in/s/1.wav in/s/2.wav
    voxleak anonymise -q in -o each --key secret --threads 2
    voxleak anonymise -q in -o speaker --key secret --per speaker
    voxleak anonymise -q in -o other --key other --per speaker
    cmp speaker/s/1.wav speaker/s/2.wav
    same "$(sha256sum each/s/* speaker/s/1.wav other/s/1.wav | cut -c1-64 | sort -u | wc -l)" 4
    # From Python's hmac: 0.5 + 0.4 * (the first 6 bytes of HMAC-SHA-256) / 2^48.
    printf 's/1 0.5002235692361552\ns 0.5924743325331121\n' >alphas
    voxleak anonymise -q in -o listed --alphas alphas --threads 1
    cmp listed/s/1.wav each/s/1.wav
    cmp listed/s/2.wav speaker/s/2.wav
    exits 2 'only one of' voxleak anonymise in -o x --key k --alpha 0.8
    exits 2 '--alpha is above 0' voxleak anonymise in -o x --alpha 0
    exits 1 'has no speaker' voxleak anonymise in/s -o x --key k --per speaker
}

test_nothing_is_written_outside_the_folder_or_over_an_original() {
    clip in/a.wav 1
    clip in/b/a.wav 2
    printf 'utt,path\n../escaped,a.wav\n' >in/list.csv
    exits 1 'could lead outside' voxleak anonymise in/list.csv -o out/deep
    [ ! -e out ]
    (cd in/b && voxleak anonymise -q ../b/a.wav ../a.wav -o ../../out)
    same "$(find out -type f | sort | paste -sd' ')" 'out/a.wav out/b/a.wav'
    cp in/a.wav kept.wav
    exits 1 'would overwrite an original' voxleak anonymise in -o in/b/..
    cmp in/a.wav kept.wav
}
