CLIP=$FIXTURES/audio/high.wav

install() {
    voxleak convert -q "$FIXTURES/models/$1" --as "$1"
}

# nudge FILE TENSOR: changes the tensor's first value, in a safetensors file, by about a quarter.
nudge() {
    local length offset byte
    length=$(od -An -tu8 -N8 "$1")
    offset=$(head -c $((8 + length)) "$1" | tail -c +9 | jq --arg name "$2" '.[$name].data_offsets[0]')
    offset=$((8 + length + offset + 2))
    byte=$(od -An -tu1 -j$offset -N1 "$1")
    printf "\\x$(printf %x $((byte ^ 32)))" | dd of="$1" bs=1 seek=$offset conv=notrunc status=none
}

test_diff_names_the_layer_with_a_planted_error() {
    install w-nt
    voxleak trace -m w-nt "$CLIP" -o sound >/dev/null
    local layer
    for layer in wavlm.feature_extractor.conv_layers.3.conv wavlm.encoder.layers.0.final_layer_norm \
        wavlm.encoder.layers.1.attention.v_proj wavlm.encoder.layers.1.feed_forward.output_dense \
        top_layers.affine1; do
        cp -rT "$FIXTURES/models/w-nt" planted
        nudge planted/model.safetensors $layer.weight
        voxleak convert -q planted --as w-nt -o planted.model
        voxleak trace -m planted.model "$CLIP" -o faulty >/dev/null
        exits 3 "" voxleak diff faulty sound --json
        same "$(jq -r .first_divergent stdout)" $layer
    done
    exits 3 "" voxleak diff faulty sound
    holds stdout "first past a relative error of 0: top_layers.affine1"
    exits 0 "" voxleak diff faulty sound --tolerance 0.5 --json
    same "$(jq .first_divergent stdout)" null
}

test_a_trace_agrees_with_one_from_pytorch() {
    local name
    for name in e-vpc asr; do
        install $name
        voxleak trace -m $name "$FIXTURES/audio/short.wav" -o $name >/dev/null
        exits 0 "" voxleak diff $name "$FIXTURES/traces/$name" --tolerance 1e-5 --json
        same "$(jq -c .only_in_b stdout)" "[]"
        exits 3 "" voxleak diff $name "$FIXTURES/traces/$name"
    done
}

test_tracing_changes_no_bit() {
    local name
    for name in e-vpc w-nt genaid; do
        install $name
        voxleak trace -m $name "$FIXTURES/audio/low.wav" -o $name --keep embedding >/dev/null
        voxleak embed -q -m $name "$FIXTURES/audio/low.wav" -o plain.npz
        local values
        values=$(tail -c +129 $name/embedding.npy | od -An -v -tx1 | tr -d ' \n')
        od -An -v -tx1 plain.npz | tr -d ' \n' >plain.hex
        holds plain.hex "${values:?}"
    done
}

test_the_listing_describes_the_files() {
    install e-vpc
    voxleak trace -m e-vpc "$CLIP" -o out --keep 'blocks.?' --keep compute_features --json >listing
    cmp listing out/trace.json
    same "$(ls out | xargs)" "blocks.0.npy blocks.1.npy blocks.2.npy blocks.3.npy compute_features.npy trace.json"
    same "$(stat -c %a out/blocks.0.npy)" 600
    jq '.tensors | INDEX(.name)' listing >by_name
    same "$(jq -c '[.waveform.shape, .compute_features.shape]' by_name)" "[[16000,1],[101,80]]"
    same "$(jq '.waveform | [-.min, .max] | max' by_name)" 1
    same "$(jq -r '.["blocks.2"].sha256' by_name)  -" "$(tail -c +129 out/blocks.2.npy | sha256sum)"
    voxleak trace -m e-vpc "$CLIP" >table
    holds table "$(jq -r .embedding.sha256 by_name)"
    exits 0 "matches no tensor" voxleak trace -m e-vpc "$CLIP" -o out --keep block
}

test_a_long_recording_is_cut_with_a_notice() {
    install w-nt
    sox "$FIXTURES/audio/low.wav" long.wav repeat 13
    exits 0 "only the first 20 s" voxleak trace -m w-nt long.wav
    grep -q '^waveform  *320000 ' stdout
    exits 0 "" voxleak trace -m w-nt long.wav --max-seconds inf
    grep -q '^waveform  *336000 ' stdout
}

test_hashes_alone_show_where_but_not_how_far() {
    install asr
    voxleak trace -m asr "$CLIP" -o fp32 --keep lm_head >/dev/null
    mkdir again
    voxleak trace -m asr "$CLIP" --threads 3 --isa portable --json >again/trace.json
    exits 0 "" voxleak diff fp32 again
    cp -r "$FIXTURES/models/asr" planted
    nudge planted/model.safetensors wav2vec2.encoder.layers.2.final_layer_norm.bias
    voxleak convert -q planted --as asr -o other.model
    voxleak trace -m other.model "$CLIP" -o other --keep lm_head >/dev/null
    exits 3 "" voxleak diff fp32 other --json
    same "$(jq -r .first_divergent stdout)" wav2vec2.encoder.layers.2.final_layer_norm
    exits 4 "" voxleak diff fp32 other --tolerance 0.5
    holds stdout "differ by an unknown amount"
}

test_diff_refuses_what_it_cannot_trust() {
    voxleak trace -m fbank-stats "$CLIP" -o a >/dev/null
    voxleak trace -m fbank-stats "$FIXTURES/audio/low.wav" -o b >/dev/null
    exits 3 "" voxleak diff a b --tolerance 100
    holds stdout "shapes differ"
    cp a/embedding.npy b
    exits 1 "b/embedding.npy: not the tensor that trace.json lists" voxleak diff a b
    sed -i 's/"version": 1/"version": 2/' b/trace.json
    exits 1 "version 2" voxleak diff a b
    exits 1 "absent.wav" voxleak trace -m fbank-stats absent.wav -o c
    exits 1 "c: holds no trace.json" voxleak diff a c
    exits 2 "--keep needs -o" voxleak trace -m fbank-stats "$CLIP" --keep embedding
}
