. "$ROOT/tests/cli/corpus.sh"

test_bits_depend_on_neither_company_nor_threads_nor_isa() {
    voices in 2 3
    clip in/long.wav 1 4
    local model options
    for model in e-vpc w-nt genaid asr; do
        tiny $model
        [ $model != asr ] || model=asr:1
        voxleak embed -m $model --no-cache --threads 1 in -o expected.tsv
        for options in '--threads 2' '--threads 3' '--threads 2 --isa portable'; do
            voxleak embed -m $model --no-cache $options in | cmp - expected.tsv
        done
        same "$(voxleak embed -m $model --no-cache in/s2/2.wav | cut -f2-)" \
            "$(grep ^s2/2 expected.tsv | cut -f2-)"
    done
}

test_results_keep_their_ids_across_windows() {
    clip a.wav 1 4
    awk 'BEGIN { print "utt,path,start,end"
                 for (i = 100; i < 400; i++) print i ",a.wav," i / 100 - 1 "," i / 100 - 0.9 + i % 7 / 100 }' >m.csv
    stats --no-cache --threads 1 m.csv -o one.tsv
    stats --no-cache --threads 2 m.csv | cmp - one.tsv
    same "$(cut -f1 one.tsv)" "$(seq 100 399)"
    sox a.wav last.wav trim 2.99 0.1
    same "$(tail -n 1 one.tsv | cut -f2-)" "$(vector last.wav)"
}

test_files_are_named_by_stem_or_else_by_path() {
    clip z.wav 1
    clip a/x.wav 2
    clip b/x.wav 3
    clip b/x.flac 4
    same "$(ids z.wav a/x.wav)" 'z x'
    same "$(ids z.wav a/x.wav b/x.wav)" 'z a/x.wav b/x.wav'
    same "$(ids .)" 'a/x b/x.flac b/x.wav z'
    same "$(ids z.wav z.wav)" z
}

test_output_files() {
    clip 'a b.wav' 1
    stats 'a b.wav' -o out/e.npz
    same "$(stat -c %a out/e.npz)" 600
    same "$(stats 'a b.wav' --json | jq -c '.[0] | [.id, (.embedding | length)]')" '["a b",160]'
    exits 1 'no space in an id' stats 'a b.wav' -o e.ark
    exits 2 '.tsv, .npz or .ark' stats 'a b.wav' -o e.bin
    printf 'path\na b.wav\n' >list.tsv
    exits 2 'would be overwritten' stats list.tsv -o ./list.tsv
}

test_compare_is_the_cosine_of_mean_embeddings() {
    tiny e-vpc
    cp "$FIXTURES"/audio/{low,high}.wav .
    clip pair/1.wav 1
    cp high.wav pair/2.wav
    same "$(voxleak compare -m e-vpc low.wav low.wav)" 1.000000
    local expected
    expected=$(voxleak embed -m e-vpc low.wav pair | awk '
        { for (i = 2; i <= NF; i++) if (NR == 1) a[i] = $i; else b[i] += $i }
        END { for (i in a) { ab += a[i] * b[i]; aa += a[i] ^ 2; bb += b[i] ^ 2 }
              printf "%.9f", ab / sqrt(aa * bb) }')
    near "$(voxleak compare -m e-vpc low.wav pair --json | jq .score)" "$expected" 1e-6
    exits 1 'gone.wav: cannot open' voxleak compare -m e-vpc low.wav gone.wav
}

# What upstream's classes give for low.wav.
upstream() {
    jq --arg model "$1" 'first(.[] | select(.model == $model and .audio == "low.wav"))' \
        "$FIXTURES/expected.json"
}

test_classify_and_transcribe_print_what_upstream_gives() {
    tiny genaid
    tiny asr
    cp "$FIXTURES/audio/low.wav" .
    local pass
    for pass in computed cached; do
        voxleak classify -m genaid low.wav >"$pass.tsv"
        voxleak transcribe -m asr low.wav -o "$pass.txt"
    done
    cmp computed.tsv cached.tsv
    cmp computed.txt cached.txt
    same "$(head -n 1 cached.tsv)" $'id\tlabel\tprobability'
    near "$(tail -n 1 cached.tsv | cut -f3)" \
        "$(upstream genaid | jq '.probabilities | max')" 1e-4
    same "$(tail -n 1 cached.tsv | cut -f2)" \
        "$(voxleak classify -m genaid low.wav --json | jq -r '.[0].probabilities | to_entries | max_by(.value).key')"
    same "$(cat cached.txt)" "low $(upstream asr | jq -r .transcript)"
    exits 2 'not a classifier' voxleak classify -m asr low.wav
    exits 2 'not a recogniser' voxleak transcribe -m genaid low.wav
    exits 2 'gives no embedding' voxleak embed -m asr low.wav
}

test_w_nt_cuts_at_20_seconds_unless_told_otherwise() {
    tiny w-nt
    clip long.wav 1 21
    sox long.wav first.wav trim 0 20
    exits 0 'cut 1 recording to the first 20 s' voxleak embed -m w-nt long.wav -o cut.tsv
    exits 0 '' voxleak embed -m w-nt first.wav -o first.tsv
    lacks stderr cut
    same "$(cut -f2- cut.tsv)" "$(cut -f2- first.tsv)"
    exits 0 '' voxleak embed -m w-nt long.wav --max-seconds inf -o whole.tsv
    lacks stderr cut
    if cmp -s cut.tsv whole.tsv; then fail 'the cut result came from the cache'; fi
}

test_kaldi_segments_and_pipes() {
    clip audio/r.flac 1 2
    sox audio/r.flac part.wav trim 0.5 =1.25
    sox -D audio/r.flac faster.wav speed 1.1
    mkdir -p data/set
    echo 'r /no/such/flac -c -d -s audio/r.flac |' >data/set/wav.scp
    echo 'u r 0.5 1.25' >data/set/segments
    same "$(cd data && vector set)" "$(vector part.wav)"
    echo 'v r 1 9' >>data/set/segments
    exits 1 'segments:2: audio/r.flac: the segment from 1 to 9 s lies outside' stats data/set

    rm data/set/segments
    echo 'r touch ran; sox -V1 -D audio/r.flac -t wav - speed 1.1 |' >data/set/wav.scp
    exits 1 "wav.scp:1: 'r' comes from a shell command" stats data/set
    [ ! -e ran ]
    same "$(vector data/set --allow-pipes)" "$(vector faster.wav)"
    echo 'r cat part.wav; false |' >data/set/wav.scp
    exits 1 'its command failed with status 1' stats data/set --allow-pipes
}
