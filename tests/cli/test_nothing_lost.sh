. "$ROOT/tests/cli/corpus.sh"
. "$ROOT/tests/cli/gate.sh"

test_no_output_replaces_audio_a_list_or_a_model() {
    voices in 2 1
    voxleak convert -q "$FIXTURES/models/asr" --as asr -o model
    gated_corpus in kaldi
    printf 's1/1 ONE\ns2/1 TWO\n' >kaldi/text
    printf 'utt,path\na,in/s1/1.wav\n' >list.csv
    spares in/s2/1.wav voxleak transcribe -m model in -o in/s2/1.wav
    spares in/s1/1.wav voxleak transcribe -m model list.csv -o in/s1/1.wav
    spares kaldi/text voxleak transcribe -m model kaldi --allow-pipes -o kaldi/text
    spares in/s1/1.wav voxleak transcribe -m model kaldi --allow-pipes -o in/s1/1.wav
    spares in/s1/1.wav voxleak transcribe -m model - -o in/s1/1.wav <in/s1/1.wav
    spares model voxleak transcribe -m model in -o model
    [ ! -e home/cache ] || fail 'the model ran before the refusal'
    voxleak transcribe -q -m model in -o words
    voxleak transcribe -q -m model in -o words
}

test_an_input_is_known_by_any_name() {
    clip in/a.wav 1
    mkdir lists
    printf 'utt\tpath\na\t%s\n' "$PWD/in/a.wav" >lists/m.tsv
    ln -s lists/m.tsv link.tsv
    ln -s lists folder
    ln lists/m.tsv hard.tsv
    for name in link.tsv folder/m.tsv hard.tsv "$PWD/in/../lists//m.tsv" new/../lists/m.tsv; do
        spares lists/m.tsv stats lists/m.tsv -o "$name"
        spares lists/m.tsv stats "$name" -o lists/m.tsv
    done
}

test_convert_eval_and_trace_spare_their_inputs() {
    cp -r "$FIXTURES/models/asr" source
    for file in model.safetensors config.json; do
        spares source/$file voxleak convert source --as asr --force -o source/$file
    done
    printf 'a-1 a-2 0.9\na-1 b-1 0.1\n' >scores
    printf 'a-1 a-2 target\na-1 b-1 nontarget\n' >key
    printf 'speaker,sex\na,f\nb,m\n' >speakers.csv
    for file in scores key speakers.csv; do
        spares $file voxleak eval scores --trials key --speakers speakers.csv --det ./$file
    done
    spares scores voxleak eval - --trials key --det scores <scores
    clip out/x.wav 1
    mv out/x.wav out/waveform.npy
    spares out/waveform.npy voxleak trace -m fbank-stats out/waveform.npy -o out
}

test_anonymise_spares_piped_audio_and_its_lists() {
    voices in 2 1
    gated_corpus in kaldi
    spares in/s1/1.wav voxleak anonymise kaldi --allow-pipes -o in
    spares in/s1/1.wav voxleak anonymise in -o in/new/..
    mkdir -p out/s1
    printf 's1 0.8\ns2 0.7\n' >out/s1/1.wav
    spares out/s1/1.wav voxleak anonymise in --alphas out/s1/1.wav -o out
}

test_a_second_trace_replaces_only_the_first() {
    tiny asr
    cp -r "$ROOT/tests/compat/releases/0.1.0/stored/trace" out
    echo mine | tee out/mine.npy >out/waveform.npy
    exits 0 'kept as out/waveform.npy.kept' \
        voxleak trace -m asr "$FIXTURES/audio/low.wav" -o out --keep waveform
    same "$(echo out/*)" 'out/mine.npy out/trace.json out/waveform.npy out/waveform.npy.kept'
    cp -r out before
    exits 1 missing.wav voxleak trace -m asr missing.wav -o out
    diff -r before out
    voxleak trace -m asr "$FIXTURES/audio/low.wav" -o out --keep lm_head >/dev/null
    same "$(echo out/*)" 'out/lm_head.npy out/mine.npy out/trace.json out/waveform.npy.kept'
    mkdir other
    echo '{}' >other/trace.json
    spares other/trace.json voxleak trace -m asr "$FIXTURES/audio/low.wav" -o other
}

test_a_lack_of_descriptors_never_skips_a_file() {
    local limit code whole=0
    voices in 2 3
    stats -q in --no-cache >expected
    for limit in $(seq 4 16); do
        code=0
        (ulimit -n "$limit" && exec voxleak embed -m fbank-stats in --skip-bad --no-cache --threads 2) \
            >found 2>stderr || code=$?
        lacks stderr skipped
        [ $code != 0 ] || { cmp found expected && whole=1; }
    done
    same $whole 1
}

test_a_command_that_is_killed_or_missing_skips_no_file() {
    voices in 2 1
    gated_corpus in kaldi
    echo 's3/1 kill -KILL $$ |' >>kaldi/wav.scp
    echo 's3/1 s3' >>kaldi/utt2spk
    exits 1 'status 137' stats kaldi --allow-pipes --skip-bad
    sed -i 's/kill -KILL $\$/no-such-program/' kaldi/wav.scp
    exits 1 'status 127' stats kaldi --allow-pipes --skip-bad
    sed -i 's/no-such-program/false/' kaldi/wav.scp
    exits 0 skipped stats kaldi --allow-pipes --skip-bad
}

test_an_interrupt_leaves_no_partial_file() {
    voices in 2 1
    gated_corpus in kaldi
    echo older >out.tsv
    for signal in INT TERM HUP; do
        start_held voxleak embed -m fbank-stats kaldi --allow-pipes --no-cache -o out.tsv
        [ -n "$(find . -name '*.partial')" ]
        end_held $signal
        no_partials
        same "$(cat out.tsv)" older
    done
}

test_an_ignored_signal_stays_ignored() {
    voices in 2 1
    gated_corpus in kaldi
    start_held nohup voxleak embed -m fbank-stats kaldi --allow-pipes -o out.tsv
    kill -HUP $held
    finish_held
    same "$(wc -l <out.tsv)" 2
}

test_an_unfinished_anonymise_is_refused_until_it_is_repeated() {
    voices in 3 2
    gated_corpus in kaldi
    voxleak anonymise -q in -o anon --alpha 0.9
    printf 'utt,path\na,link.wav\n' >list.csv
    ln -s anon/s3/2.wav link.wav
    for signal in INT KILL; do
        start_held voxleak anonymise kaldi --allow-pipes -o anon --alpha 0.6 --threads 1
        end_held $signal
        exits 1 'did not finish' \
            voxleak audit --original in --system b2=anon -m fbank-stats -o report --skip-bad
        exits 1 'did not finish' stats anon/s3
        exits 1 'did not finish' stats list.csv
    done
    voxleak anonymise -q in -o anon --alpha 0.6
    voxleak anonymise -q in -o fresh --alpha 0.6
    diff -r anon fresh
    same "$(ls -A anon | paste -sd' ')" 's1 s2 s3'
}

test_an_older_file_of_a_skipped_utterance_stays_marked() {
    voices in 2 2
    voxleak anonymise -q in -o anon --alpha 0.9
    echo damaged >in/s2/2.wav
    exits 0 'anon/s2/2.wav is not of this run' voxleak anonymise in -o anon --alpha 0.6 --skip-bad
    exits 1 'anon/s2/2.wav may be of an older run' stats anon
    rm anon/s2/2.wav
    same "$(ids anon)" 's1/1 s1/2 s2/1'
}

test_two_runs_of_anonymise_share_a_folder_but_no_file() {
    voices in 2 1
    clip other.wav 5
    gated_corpus in kaldi
    start_held voxleak anonymise kaldi --allow-pipes -o anon
    exits 1 'another run is writing' voxleak anonymise in -o anon --alpha 0.5
    voxleak anonymise -q other.wav -o anon
    same "$(ids anon/other.wav)" other
    finish_held
    same "$(ids anon)" 'other s1/1 s2/1'
}
