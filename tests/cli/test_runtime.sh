# inspect, bench, selftest, stored quantised weights, and the options that all commands share.

install_genaid() {
    voxleak convert -q "$FIXTURES/models/genaid" --as genaid
}

test_selftest_agrees() {
    voxleak selftest --json >result
    same "$(jq -c '[.ok, ([.checks[] | select(.isa == "portable")] | length)]' result)" '[true,21]'
    exits 2 "no 'mmx' kernels" voxleak selftest --isa mmx
}

test_inspect_describes_a_model_and_its_probe() {
    install_genaid
    voxleak inspect genaid --json >model
    same "$(jq -c '[.architecture, (.labels | length), .labels[3], .probe]' model)" \
        '["genaid",13,"southasian",false]'
    same "$(jq -r '.sources | to_entries[] | select(.key | endswith("/model.ckpt")).value' model)" \
        "$(find "$FIXTURES/models/genaid" -name model.ckpt -exec sha256sum {} + | cut -c1-64)"
    voxleak inspect genaid:1 --json >probe
    same "$(jq .embedding_size probe)" "$(jq '2 * .config.hidden_size' model)"
    lacks probe "$(jq -r .content_hash model)"
    voxleak inspect genaid >text
    holds text "$(jq -r .content_hash model)"
    exits 2 'hidden states are 0 to' voxleak inspect genaid:99
}

test_only_a_converted_model_opens() {
    install_genaid
    local model=$VOXLEAK_HOME/models/genaid.safetensors
    exits 1 'voxleak convert' voxleak inspect "$FIXTURES/models/asr/model.safetensors"
    head -c 50000 "$model" >cut.safetensors
    exits 1 'cut.safetensors: not a converted model, or a damaged one' voxleak inspect cut.safetensors
    sed 's/"version":"1"/"version":"9"/' "$model" >newer.safetensors
    exits 1 'update voxleak' voxleak inspect newer.safetensors
}

test_quantised_weights_are_stored_once() {
    install_genaid
    embed() { voxleak embed -q --no-cache -m genaid --precision "$1" "$FIXTURES/audio/low.wav"; }
    local first stored inode
    first=$(embed int8)
    [ "$first" != "$(embed fp32)" ]
    stored=$(echo "$VOXLEAK_HOME"/models/quantised/*-int8-*)
    inode=$(stat -c %i "$stored")
    same "$(embed int8)" "$first"
    same "$(stat -c %i "$stored")" "$inode"

    truncate -s -100 "$stored"
    same "$(embed int8)" "$first"
    rm -r "$VOXLEAK_HOME/models/quantised" && touch "$VOXLEAK_HOME/models/quantised"
    same "$(embed int8)" "$first" # with nowhere to store them
}

# ECAPA-512 does 4,788,224 multiply-adds a frame, 393,216 more as the frameworks pool, and 983,040
# once: the excitations and the last layer.
test_bench_needs_no_weights() {
    voxleak bench -m e-vpc --seconds 0.1 --runs 1 --threads 1 --json >result
    same "$(jq -c '.models[0] | [.seeded, .operations]' result)" \
        "[true,$((2 * (11 * (4788224 + 393216) + 983040)))]"
    voxleak bench -m fbank-stats --seconds 0.1 --runs 1 --threads 1 >text
    holds text 'front end'
}

test_wrong_calls_name_the_fault() {
    exits 2 "no command 'embedd'" voxleak embedd
    exits 2 'unknown option --modle' voxleak bench --modle x
    exits 2 '--seconds needs a value' voxleak bench --seconds
    exits 2 "--seconds takes a number, not '3s'" voxleak bench --seconds 3s
    exits 2 '--runs is given twice' voxleak bench --runs 1 --runs 2
    exits 2 '--precision is fp32, int16 or int8' voxleak bench --precision fp16
    exits 1 'cannot write standard output' bash -c 'voxleak inspect fbank-stats >/dev/full'
}
