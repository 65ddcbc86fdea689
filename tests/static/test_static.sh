inside=(chroot root /voxleak)
[ "$EUID" = 0 ] || inside=(unshare --map-root-user "${inside[@]}")

test_it_is_under_10_mb() {
    [ "$(stat -c %s "$BUILD/voxleak")" -lt 10000000 ]
}

test_it_audits_flac_and_mp3_in_an_empty_chroot() {
    "$ROOT/tools/demo/speak" spoken
    for file in spoken/*.wav; do
        local id=$(basename "$file" .wav)
        mkdir -p root/{flac,mp3}/"${id%-*}"
        sox "$file" "root/flac/${id%-*}/$id.flac"
        lame --quiet "$file" "root/mp3/${id%-*}/$id.mp3"
    done
    cp -r "$BUILD/voxleak" "$FIXTURES/models/e-vpc" root

    export VOXLEAK_HOME=/home
    "${inside[@]}" selftest
    "${inside[@]}" convert e-vpc --as e-vpc -o e-vpc.safetensors
    "${inside[@]}" audit --original flac --system mp3=mp3 -m e-vpc.safetensors -m fbank-stats -o report
    holds root/report/report.html '</html>'

    # MP3 hides nobody, so a decoder that gave noise would show as an EER near one half.
    eer() { grep "^$1,pretrained,speaker,all,eer," root/report/results.csv | cut -d , -f 9; }
    near "$(eer original,fbank-stats,original)" 0 0.2
    near "$(eer mp3,fbank-stats,lazy-informed)" "$(eer original,fbank-stats,original)" 0.05
}

# A chroot has no locales.
test_it_compares_words_in_an_empty_chroot() {
    mkdir root
    cp "$BUILD/voxleak" root
    printf 'utt,speaker,text\na,1,Émile est là\n' >root/corpus.csv
    echo 'a ÉMILE EST LA' >root/heard
    "${inside[@]}" audit --original corpus.csv --transcripts original=heard -o report
    same "$(grep ',word_errors,' root/report/results.csv | cut -d , -f 9,14)" 1,3
}
