. "$ROOT/tests/cli/corpus.sh"
. "$ROOT/tests/cli/audit_lib.sh"

# The smallest fixture network, as ./start.
start() {
    voxleak convert -q "$FIXTURES/training" --as ecapa-voxceleb -o start >/dev/null
}

test_the_same_model_on_every_isa_and_thread_count() {
    start
    voices in 5 2
    local recipe isa threads=1 given
    sox in/s1/1.wav -r 22050 in/s1/3.wav repeat 9
    sox in/s2/1.wav in/s2/3.wav repeat 19
    for recipe in fine-tune challenge; do
        given=(in --from start --recipe $recipe --epochs 2 --batch 3 -q)
        voxleak train "${given[@]}" --threads 1 -o first
        for isa in $(voxleak selftest --json | jq -r '[.. | .isa? // empty] | unique[]'); do
            voxleak train "${given[@]}" --isa "$isa" --threads $((++threads)) -o "$isa"
            cmp first "$isa"
        done
        rm portable
    done
    voxleak train "${given[@]}" --seed 1 -o other
    [ "$(voxleak embed -q -m other in/s1/1.wav)" != "$(voxleak embed -q -m first in/s1/1.wav)" ]
}

test_it_tunes_a_file_of_the_first_release_and_shows_how_that_goes() {
    local released=$ROOT/tests/compat/releases/0.1.0/home/models/e-vpc.safetensors
    voices in 5 3
    exits 0 "training on 3 speakers, with 2 held out: 2 epochs of 2 steps of 4 crops" \
        voxleak train in --from "$released" --held-out 2 --batch 4 -o out/tuned --json
    holds stderr "before training: validation EER"
    holds stderr "$(jq -r '.epochs[2] | "\(.loss) \(100 * .eer)"' stdout |
        xargs printf 'epoch 2: loss %.3f, validation EER %.1f%%')"
    same "$(jq -c '[.output, .speakers, .held_out, .steps, .epochs[0].loss]' stdout)" '["out/tuned",3,2,4,null]'
    same "$(ls -A out)" tuned
    same "$(voxleak inspect out/tuned --json | jq -r '.architecture, .sources.start' | xargs)" \
        "e-vpc $(voxleak inspect "$released" --json | jq -r .content_hash)"
    voxleak train in --from out/tuned --epochs 1 -q -o again
    voxleak embed -q -m again --precision int8 in >/dev/null
}

test_bad_input_is_a_clear_error() {
    start
    tiny asr
    voices in 3 2
    voices lonely 1 3
    cp start kept
    ln start link
    exits 1 "lonely has one speaker" voxleak train lonely --from start -o out
    exits 1 "has no speaker" voxleak train in/s1/1.wav --from start -o out
    exits 1 "leaves fewer than two to train on" voxleak train in --from start --held-out 2 -o out
    exits 1 "cannot hold out 4 speakers" voxleak train in --from start --held-out 4 -o out
    exits 1 "an utterance of 3 s" voxleak train in --from start --recipe challenge -o out
    exits 1 "is not finite; lower --rate" voxleak train in --from start --rate 1e30 -o out
    exits 1 "is not finite; lower --rate" voxleak train in --from start --rate 1e30 --epochs 1 -o out
    exits 2 "asr cannot be trained" voxleak train in --from asr -o out
    exits 2 "fbank-stats cannot be trained" voxleak train in --from fbank-stats -o out
    exits 2 "needs --from MODEL" voxleak train in -o out
    exits 2 "no recipe 'fast'" voxleak train in --from start --recipe fast -o out
    exits 2 "--batch is from 2" voxleak train in --from start --batch 1 -o out
    exits 2 "--epochs is from 1" voxleak train in --from start --epochs 0 -o out
    exits 2 "in fp32" voxleak train in --from start --precision int8 -o out
    exits 1 "not a regular file" voxleak train in --from start -o in
    echo broken >in/s1/3.wav
    exits 1 "s1/3.wav" voxleak train in --from start -o out
    [ ! -e out ]
    exits 0 "skipped: " voxleak train in --from start --skip-bad -o out
}
