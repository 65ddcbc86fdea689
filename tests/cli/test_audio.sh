. "$ROOT/tests/cli/corpus.sh"

test_one_clip_in_any_lossless_form_gives_one_embedding() {
    tiny e-vpc
    cp "$FIXTURES/audio/low.wav" 16.wav
    sox 16.wav -b 24 24.wav
    sox 16.wav -e float -b 32 float.wav
    sox 16.wav -c 2 stereo.wav
    sox 16.wav -c 3 three.wav
    sox 16.wav lossless.flac
    sox 16.wav -t sph TIMIT.WAV
    voxleak embed -m e-vpc --no-cache ./*.wav lossless.flac TIMIT.WAV -o all.tsv
    same "$(wc -l <all.tsv)" 7
    same "$(cut -f2- all.tsv | sort -u | wc -l)" 1
}

test_channels_are_averaged() {
    clip left.wav 1
    clip right.wav 40
    sox -M left.wav right.wav both.wav
    sox both.wav -e float -b 32 mean.wav remix 1v0.5,2v0.5
    same "$(vector both.wav)" "$(vector mean.wav)"
}

test_audio_comes_on_standard_input() {
    clip a.wav 1
    same "$(ids - <a.wav)" stdin
    same "$(sox a.wav -t flac - | vector -)" "$(vector a.wav)"
    same "$(vector <(cat a.wav))" "$(vector a.wav)"
    # With no length to put in the header:
    sox a.wav -t s16 - | sox -V1 -t s16 -r 16000 -c 1 - -t wav - | cat >streamed.wav
    same "$(vector - <streamed.wav)" "$(vector a.wav)"
    exits 1 'standard input: no data came' stats - </dev/null
}

test_truncated_files_are_refused() {
    local format
    for format in wav flac ogg sph aiff au w64; do
        clip "whole.$format" 1 3
        stats -q "whole.$format" >/dev/null
        head -c $(($(stat -c %s "whole.$format") * 9 / 10)) "whole.$format" >"cut.$format"
        exits 1 "cut.$format: truncated" stats "cut.$format"
    done
    head -c -500 "$FIXTURES/audio/variable-rate.mp3" >cut.mp3
    exits 1 'cut.mp3: truncated' stats cut.mp3
}

test_every_bad_file_is_named_at_once() {
    clip in/good.wav 1
    sox -n -r 16000 -b 16 in/dithered.wav trim 0 1
    clip in/brief.wav 1 0.001
    echo 'this is not audio, whatever its name' >in/corrupt.wav
    : >in/empty.flac
    ln -s nowhere in/link.wav
    sox in/good.wav -e float -b 32 in/nan.wav
    printf '\xff\xff\xff\x7f' | dd of=in/nan.wav bs=1 seek=458 conv=notrunc status=none
    exits 1 '6 problems' stats in -o out.tsv
    holds stderr 'in/dithered.wav: silent'
    holds stderr 'in/brief.wav: too short'
    holds stderr 'in/corrupt.wav: damaged'
    holds stderr 'in/empty.flac: the file is empty'
    holds stderr 'in/link.wav: cannot open'
    holds stderr 'in/nan.wav: sample 100 is not finite'
    [ ! -e out.tsv ]

    exits 0 'skipped: in/dithered.wav: silent' stats in -o out.tsv --skip-bad --quiet
    same "$(grep -c skipped stderr)" 6
    same "$(cut -f1 out.tsv)" good
    exits 1 'no usable utterance' stats in/brief.wav --skip-bad
}

test_a_listed_pipe_or_folder_is_refused() {
    mkfifo pipe.wav
    mkdir folder.wav
    printf 'path,speaker\npipe.wav,a\nfolder.wav,b\n' >list.csv
    exits 1 'list.csv:2: pipe.wav: not a regular file' stats list.csv
    exits 1 'list.csv:3: folder.wav: not a regular file' \
        voxleak audit --original list.csv -m fbank-stats -o out
}

test_input_past_a_limit_is_refused_in_little_memory() {
    sox -n -r 16000 -b 16 -t wav - trim 0 0 2>/dev/null | cat >long.wav
    truncate -s 200M long.wav
    truncate -s 5G large.wav
    sox -r 800 -n slow.wav synth 1 sine 100
    head -c 2000000 /dev/zero | tr '\0' x >wide.csv
    seq 5000001 >tall.csv
    [ -n "${SANITISED:-}" ] || ulimit -v 1048576
    exits 1 'long.wav: longer than the limit of 3600 s' stats --threads 2 long.wav
    exits 1 'large.wav: larger than the limit of 4 GiB' stats --threads 2 large.wav
    exits 1 'slow.wav: a sample rate of 800 Hz' stats --threads 2 slow.wav
    exits 1 'wide.csv:1: the line is longer than the limit' stats --threads 2 wide.csv
    exits 1 'tall.csv: more than the limit of 5000000 rows' stats --threads 2 tall.csv
}

# The name that 0.1.0 gives the cache entry of a mono file, whose rate is RATE as four bytes.
released_key() {
    local audio
    audio=$({ printf %b "$2" && sox "$1" -t f32 -; } | sha256sum)
    printf '%s inf' "${audio%% *}" | sha256sum | cut -d' ' -f1
}

test_genaid_takes_no_resampled_result_from_an_older_cache() {
    tiny genaid
    local low=$FIXTURES/audio/low.wav narrow=$FIXTURES/audio/mono-8000.wav
    voxleak embed -m genaid "$low" "$narrow" >/dev/null
    entry_files >entries
    holds entries "$(released_key "$low" '\x80\x3e\0\0')"
    lacks entries "$(released_key "$narrow" '\x40\x1f\0\0')"
    stats "$narrow" >/dev/null
    entry_files >entries
    holds entries "$(released_key "$narrow" '\x40\x1f\0\0')"
}
