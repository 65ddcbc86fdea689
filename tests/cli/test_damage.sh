# Model files that were changed after they were written.
CLIP=$FIXTURES/audio/low.wav

# zero_block FILE: in place, near its end, and keeping its size and its time of modification.
zero_block() {
    touch -r "$1" before
    dd if=/dev/zero of="$1" bs=4096 count=1 seek=$(($(stat -c %s "$1") / 4096 - 3)) conv=notrunc \
        status=none
    touch -r before "$1"
}

test_a_damaged_model_is_refused_and_nothing_of_it_is_cached() {
    voxleak convert -q "$FIXTURES/models/genaid" --as genaid
    voxleak inspect genaid >/dev/null
    zero_block home/models/genaid.safetensors
    for model in genaid genaid:1; do
        exits 1 "genaid.safetensors: damaged" voxleak embed -m $model "$CLIP"
    done
    exits 1 damaged voxleak embed -m genaid --precision int8 "$CLIP"
    same "$(voxleak cache --json | jq '.models | length')" 0
    [ ! -e home/models/quantised ]
    voxleak models | grep '^genaid  *unreadable'
}

test_a_changed_setting_is_damage_too() {
    voxleak convert -q "$FIXTURES/models/asr" --as asr -o model
    sed -i 's/\(num_attention_heads\\":\)2/\14/' model
    exits 1 damaged voxleak transcribe -m ./model "$CLIP"
}

# A record that is planted for a damaged file shows that the file is not read again.
test_a_model_is_verified_once_for_each_change() {
    voxleak convert -q "$FIXTURES/models/e-vpc" --as e-vpc -o model
    voxleak inspect ./model >/dev/null
    voxleak inspect ./model >/dev/null
    same "$(ls home/models/.verified)" "$(stat -c '%i-%s-%.9Y-%.9Z' model)"
    zero_block model
    exits 1 damaged voxleak inspect ./model
    touch "home/models/.verified/$(stat -c '%i-%s-%.9Y-%.9Z' model)"
    voxleak inspect ./model >/dev/null
}

test_a_home_that_cannot_be_written_is_no_obstacle() {
    voxleak convert -q "$FIXTURES/models/e-vpc" --as e-vpc -o model
    touch home
    local records=voxleak-verified-$UID
    TMPDIR=$PWD/absent voxleak inspect ./model >/dev/null
    export TMPDIR=$PWD
    voxleak inspect ./model >/dev/null
    same "$(stat -c %a $records) $(find $records -type f | wc -l)" "700 1"

    zero_block model
    chmod 777 $records # anyone could have put this record there
    touch "$records/$(stat -c '%i-%s-%.9Y-%.9Z' model)"
    exits 1 damaged voxleak inspect ./model
}

test_damaged_quantised_weights_are_made_again() {
    voxleak convert -q "$FIXTURES/models/genaid" --as genaid
    embed() { voxleak embed -q --no-cache -m genaid --precision int8 "$CLIP"; }
    local first stored inode
    first=$(embed)
    stored=$(echo home/models/quantised/*)
    cp "$stored" sound
    zero_block "$stored"
    same "$(embed)" "$first"
    cmp sound "$stored"

    rm -r home/models/.verified # a sound copy without a record is left as it is
    inode=$(stat -c %i "$stored")
    same "$(embed) $(stat -c %i "$stored")" "$first $inode"
}
