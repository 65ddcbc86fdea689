. "$ROOT/tests/cli/audit_lib.sh"
. "$ROOT/tests/cli/corpus.sh"

# folder NAME SPEAKERS UTTERANCES: a Kaldi folder under data/. Odd speakers are women.
folder() {
    mkdir -p "data/$1"
    local speaker utterance
    for speaker in $2; do
        echo "$speaker $([ $((speaker % 2)) = 1 ] && echo f || echo m)" >>"data/$1/spk2gender"
        for utterance in $3; do
            echo "$speaker-$utterance $speaker" >>"data/$1/utt2spk"
            echo "$speaker-$utterance data/wav/$speaker-$utterance.wav" >>"data/$1/wav.scp"
        done
    done
}

# lists ENROLMENTS TESTS WOMEN MEN: the last of each are tried but never enrolled.
lists() {
    folder libri_test_enrolls "${3% *} ${4% *}" "$1"
    folder libri_test_trials_f "$3" "$2"
    folder libri_test_trials_m "$4" "$2"
    awk -v enrolled="${3% *}" "$TRY_ALL" data/libri_test_trials_f/utt2spk >data/libri_test_trials_f/trials
    awk -v enrolled="${4% *}" "$TRY_ALL" data/libri_test_trials_m/utt2spk >data/libri_test_trials_m/trials
}
TRY_ALL='{ for (i = split(enrolled, s, " "); i; i--) print s[i], $1, s[i] == $2 ? "target" : "nontarget" }'

test_the_challenges_protocol_and_files() {
    lists "1 2 3" "4 5 6 7 8 9 10" "11 13 15 17 19 21" "12 14 16 18 20 22"
    made_up_embeddings 1.5 1 data/*/utt2spk >original.tsv
    made_up_embeddings 2.5 2 data/*/utt2spk >anon.tsv
    local given=(--embeddings original:made-up=original.tsv --embeddings b2:made-up=anon.tsv -q)
    voxleak audit --original data "${given[@]}" --by gender -o out --tables >tables
    challenge_agrees data out
    holds tables "set=libri_test;gender=f"
    same "$(cell out/results.csv b2,made-up,ignorant,pretrained,speaker,sex=m,eer,)" \
        "$(cell out/results.csv "b2,made-up,ignorant,pretrained,speaker,set=libri_test;gender=m,eer_challenge,")"

    voxleak audit --original data/libri_test_trials_m "${given[@]}" -o one >/dev/null
    diff -r {out,one}/voiceprivacy/made-up/libri_test_enrolls-libri_test_trials_m_b2
    rm one/.voxleak-audit # as 0.1.0 left it
    for folder in out one; do
        voxleak audit --original data "${given[@]}" --pairs weighted -o $folder >/dev/null
        [ ! -e $folder/voiceprivacy ]
    done
}

test_anonymised_copies_are_found_as_the_challenge_lays_them_out() {
    lists 1 "2 3" "1 3 5" "2 4 6"
    local name id n=0 where
    for name in libri_test_{enrolls,trials_f,trials_m}; do
        for id in $(cut -d' ' -f1 "data/$name/utt2spk"); do
            clip "data/wav/$id.wav" $((n += 1))
            clip "data/${name}_mcadams/wav/$id.wav" $((n + 20))
        done
    done
    voxleak audit -q --original data --system mcadams=data -m fbank-stats -o out >/dev/null
    mkdir flat && cp data/*_mcadams/wav/* flat
    for where in _mcadams data/libri_test_trials_f_mcadams flat; do
        voxleak audit -q --original data --system mcadams=$where -m fbank-stats -o again >/dev/null
        cmp {out,again}/results.csv
    done
    holds out/voiceprivacy/fbank-stats/results_mcadams.csv 5,libri,test,m,anon,anon,
}
