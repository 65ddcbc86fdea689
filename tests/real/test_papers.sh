# The commands of docs/papers.md as they stand there, on stand-ins: tiny models, and noise laid out
# as each corpus is. This shows that they run and write what the page names, not what they find.
. "$ROOT/tests/cli/corpus.sh"

# command_for OUTPUT: the page's command that ends in -o OUTPUT.
command_for() {
    sed -e ':a' -e '/\\$/N; s/\\\n//; ta' "$ROOT/docs/papers.md" | grep -E "^    voxleak .* -o $1\$"
}

# run_documented OUTPUT [FLAG]...
run_documented() {
    local words
    read -ra words <<<"$(command_for "$1")"
    "${words[@]}" "${@:2}" -q >/dev/null
}

# written OUTPUT PATTERN...: each names a table or a figure, as it does on the page.
written() {
    local pattern
    for pattern in "${@:2}"; do
        holds "$ROOT/docs/papers.md" "\`$pattern\`"
        [ -n "$(find "$1" -name "${pattern/SYSTEM/*}")" ] || fail "$1 has no $pattern"
    done
}

# bursts FILE...: 0.3 s of noise each, all different, and cut from one stretch for speed.
bursts() {
    clip noise.wav 3 "$(($# * 3 / 10 + 1))"
    sox noise.wav burst.wav trim 0 0.3 : newfile : restart
    local file made=(burst*.wav) n=0
    for file; do mkdir -p "${file%/*}" && mv "${made[n++]}" "$file"; done
    rm -f burst*.wav
}

# copies CORPUS OUTPUT...: one for each system.
copies() {
    local folder alpha=6
    for folder in "${@:2}"; do voxleak anonymise -q "$1" --alpha 0.$((alpha++)) -o "$folder"; done
}

test_the_accent_paper_s_first_table() {
    tiny e-vpc && tiny w-nt && tiny genaid
    bursts wav/{f1,f2,m1,m2}-{1,2}.wav
    local id folder
    for id in {f1,f2,m1,m2}-{1,2}; do
        folder=data/libri_test_$([ "${id#*-}" = 1 ] && echo enrolls || echo "trials_${id:0:1}")
        mkdir -p "$folder"
        echo "$id wav/$id.wav" >>"$folder/wav.scp" && echo "$id ${id%-*}" >>"$folder/utt2spk"
    done
    for id in f m; do
        printf 'X1 X1-2 target\nX2 X2-2 target\nX1 X2-2 nontarget\nX2 X1-2 nontarget\n' |
            tr X $id >data/libri_test_trials_$id/trials
    done
    for folder in data/*; do copies "$folder" "$folder"_B{3,4,5}; done
    run_documented libri
    written libri speaker-eer.tex
}

test_the_accent_paper_s_other_tables() {
    tiny e-vpc && tiny w-nt && tiny genaid
    local n accents=(us canadian irish)
    bursts cv-corpus-17.0-2024-03-15/en/clips/common_voice_en_{0..17}.wav
    echo ID,utt_id,wav,wav_format,text,duration,speaker,gender,accent >test_unseen.csv
    for n in {0..17}; do
        echo "$n,u$n,\$data_root/en/clips/common_voice_en_$n.wav,wav,HELLO,0.3,p$((n / 2)),,${accents[n / 6]}"
    done >>test_unseen.csv
    copies cv-corpus-17.0-2024-03-15/en/clips b3 b4 b5
    run_documented accents
    written accents accent-eer.tex accent-recall-genaid.tex accent-chance-genaid.tex confusion-SYSTEM-genaid.svg \
        accent-differences.tex
}

test_the_bias_paper() {
    tiny e-vpc && tiny asr
    local file system
    bursts TIMIT/TEST/DR1/{F,M}AB{A..J}0/SX{1,2}.WAV TIMIT/TEST/DR2/{F,M}CD{A..J}0/SX{1,2}.WAV
    for file in TIMIT/*/*/*/*.WAV; do echo '0 4800 She had your suit.' >"${file%WAV}TXT"; done
    copies TIMIT b1 b2
    for system in b1 b2; do
        cp home/models/e-vpc.safetensors $system-asv.safetensors
        cp home/models/asr.safetensors $system-asr.safetensors
    done
    run_documented bias --replicates 100
    written bias det.csv variations.csv 'det-sex-*.svg' 'det-sex-and-accent-*.svg' 'groups-*.tex' 'bias-*.svg' \
        'variations-*.svg' 'wer-*.svg' 'wer-*.tex'
}
