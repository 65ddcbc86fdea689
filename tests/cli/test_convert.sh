state_of() {
    voxleak models --json | jq -r --arg name "$1" '.[] | select(.name == $name) | .state'
}

test_without_an_output_the_model_is_installed() {
    same "$(state_of genaid) $(state_of asr)" "manual not pulled"
    voxleak convert "$FIXTURES/models/genaid" --as GenAID >stdout
    holds stdout "home/models/genaid.safetensors"
    same "$(state_of genaid)" ready
    exits 1 "already installed" voxleak convert "$FIXTURES/models/genaid" --as genaid
    voxleak convert "$FIXTURES/models/genaid" --as genaid --force

    truncate -s 100 home/models/genaid.safetensors
    same "$(state_of genaid)" unreadable
}

test_a_checkpoint_is_not_overwritten_by_its_conversion() {
    cp -r "$FIXTURES/models/asr" asr
    exits 1 "not a converted model" voxleak convert asr --as asr -o asr/model.safetensors
    cmp asr/model.safetensors "$FIXTURES/models/asr/model.safetensors"
    voxleak convert asr --as asr -o out
    voxleak convert asr --as asr -o out
}

test_a_failure_writes_nothing() {
    exits 1 "holds no embedding_model.ckpt" voxleak convert "$FIXTURES/models/asr" --as e-vpc -o out
    exits 1 "" voxleak convert "$FIXTURES/models/asr" --as w-nt -o out
    head -c 50000 "$FIXTURES/models/e-vpc/embedding_model.ckpt" >cut.ckpt
    exits 1 "cut.ckpt: the zip is damaged or cut short" voxleak convert cut.ckpt --as e-vpc -o out
    same "$(ls -A | xargs)" "cut.ckpt stderr stdout"
}

test_input_past_a_limit_is_refused_in_little_memory() {
    [ -n "${SANITISED:-}" ] || ulimit -v 1048576
    local legacy=$FIXTURES/containers/legacy.pt preamble=15
    { head -c $preamble "$legacy" && head -c 5000000 /dev/zero | tr '\0' '}'; } >long.pt
    exits 1 "more than 1000000 steps" voxleak convert long.pt --as e-vpc
    { head -c $preamble "$legacy" && head -c 100 /dev/zero | tr '\0' '('; } >deep.pt
    exits 1 "deeper than 64" voxleak convert deep.pt --as e-vpc
    printf '\0\0\0\x10\0\0\0\0{' >model.safetensors
    truncate -s 300M model.safetensors
    exits 1 "the limit is 4 MiB" voxleak convert . --as asr
    truncate -s 5M config.json
    exits 1 "config.json: larger than 4 MiB" voxleak convert . --as asr
    head -c 100 /dev/zero | tr '\0' '[' >hyperparams.yaml
    exits 1 "hyperparams.yaml: it nests deeper" voxleak convert deep.pt --as e-vpc
    truncate -s 1M hyperparams.yaml
    exits 1 "larger than 128 KiB" voxleak convert deep.pt --as e-vpc
}

test_wrong_calls() {
    exits 2 "--as is needed" voxleak convert "$FIXTURES/models/asr"
    exits 2 "the catalogue has" voxleak convert "$FIXTURES/models/asr" --as hubert
    exits 2 "give one folder" voxleak convert --as asr
}
