# Audio is read whole, or named: joined streams, wrong headers, tags, and what is left to ffmpeg.
. "$ROOT/tests/cli/corpus.sh"

MP3=$FIXTURES/audio/variable-rate.mp3 # 128000 samples; its first frame, of 288 bytes, says so

# samples FILE: how many of them are used.
samples() {
    rm -rf used
    voxleak anonymise "$1" -o used >/dev/null 2>stderr
    soxi -s used/*.wav
}

# poke FILE TEXT OFFSET BYTES: writes BYTES, OFFSET past the first TEXT.
poke() {
    local at
    at=$(grep -abom1 "$2" "$1" | sed -n '1s/:.*//p')
    printf %b "$4" | dd of="$1" bs=1 seek=$((at + $3)) conv=notrunc status=none
}

# An ID3v2 tag of 20 bytes, and padding that it does not count.
tag() {
    printf 'ID3\3\0\0\0\0\0\12'
    head -c 610 /dev/zero
}

encode() {
    ffmpeg -nostdin -v error "$@"
}

test_streams_in_a_row_are_read_as_one() {
    clip a.wav 1
    clip b.wav 30 0.7
    sox a.wav b.wav both.wav
    local format
    for format in wav flac aiff au w64 caf; do
        sox a.wav "1.$format" && sox b.wav "2.$format"
        cat "1.$format" "2.$format" >"joined.$format"
        same "$(vector "joined.$format")" "$(vector both.wav)"
    done
    printf 'path,start,end\n%s,0.3,0.9\n' joined.flac >joined.csv
    printf 'path,start,end\n%s,0.3,0.9\n' both.wav >both.csv
    same "$(vector joined.csv)" "$(vector both.csv)"

    sox -R a.wav a.ogg # with -R, both have one serial number
    sox -R b.wav b.ogg
    cat a.ogg b.ogg a.ogg >chain.ogg
    same "$(samples chain.ogg)" $((8000 + 11200 + 8000))
    encode -i a.wav a.opus
    cat a.opus a.opus >chain.opus
    same "$(samples chain.opus)" 16000

    sox a.wav -r 8000 narrow.ogg
    cat a.ogg narrow.ogg >mixed.ogg
    exits 1 'mixed.ogg: it changes from 16000 Hz with 1 channel to 8000 Hz' stats mixed.ogg
    { head -c -300 a.ogg && cat b.ogg; } >broken.ogg
    exits 1 'broken.ogg: ' stats broken.ogg
}

test_audio_past_the_size_in_its_header_is_read_and_named() {
    clip whole.wav 1 2
    local name text offset bytes options
    while read -r name text offset bytes options; do
        # shellcheck disable=SC2086 # several words, or none
        sox whole.wav $options "$name"
        vector "$name" >expected
        poke "$name" "$text" "$offset" "$bytes"
        exits 0 "$name: there is more audio than the header says" stats --no-cache "$name"
        same "$(cut -f2- stdout)" "$(cat expected)"
    done <<'TABLE'
stale.wav   data 4  \x40\x1f\0\0
zero.wav    data 4  \0\0\0\0
mu-law.wav  data 4  \x41\x1f\0\0  -e mu-law
adpcm.wav   data 4  \0\x0a\0\0    -e ima-adpcm
big.wav     data 4  \0\0\x1f\x40  -B
stale.aiff  SSND 4  \0\0\x1f\x48
stale.au    .snd 8  \0\0\x1f\x40
stale.caf   data 8  \0\0\x1f\x44
stale.flac  fLaC 22 \0\0\x1f\x40
TABLE
}

test_what_surrounds_audio_is_not_taken_for_it() {
    clip a.wav 1
    sox a.wav a.flac && sox a.wav a.ogg
    { cat a.wav && printf 'LIST\350\3\0\0' && head -c 1000 a.flac; } >chunk.wav
    { cat a.wav && seq 1000; } >text.wav
    { cat a.wav && head -c 4000 /dev/zero; } >zeros.wav
    { cat a.wav && tag; } >tail.wav
    { tag && cat a.wav; } >head.wav
    { tag && cat a.flac && printf 'TAG%125s' title; } >tagged.flac
    local file
    for file in chunk.wav text.wav zeros.wav tail.wav head.wav tagged.flac; do
        exits 0 '' stats --no-cache $file
        same "$(cut -f2- stdout)$(cat stderr)" "$(vector a.wav)"
    done
    { cat a.ogg && printf 'TAG%125s' title; } >tagged.ogg
    same "$(vector tagged.ogg)" "$(vector a.ogg)"
}

test_an_untidy_mp3_is_read_whole() {
    cp "$MP3" stale.mp3
    poke stale.mp3 Xing 8 '\0\0\0\x20'
    [ "$(samples stale.mp3)" -ge 128000 ]
    { tag && tag && cat "$MP3" && printf 'TAG%125s' title; } >tagged.mp3
    [ "$(samples tagged.mp3)" -ge 128000 ]
    { cat "$MP3" && tag && cat "$MP3"; } >chain.mp3

    env PATH="$BUILD" voxleak embed -m fbank-stats stale.mp3 >/dev/null 2>stderr || true
    if grep -q 'which this libsndfile lacks' stderr; then
        exits 1 'chain.mp3: MP3' stats chain.mp3 # ffmpeg stumbles over the tag
    else
        holds stderr 'stale.mp3: there is more audio'
        same "$(vector tagged.mp3)" "$(vector "$MP3")"
        same "$(samples chain.mp3)" 256000
    fi
}

test_an_mp3_that_does_not_state_its_length_is_read_whole() {
    # The frame that now comes first is far above the mean bit rate.
    tail -c +289 "$MP3" >unstated.mp3
    local expected
    expected=$(($(encode -i unstated.mp3 -f s16le - | wc -c) / 2))
    [ "$expected" -gt 128000 ]
    same "$(samples unstated.mp3)" "$expected"
    tail -c +200 "$MP3" >broadcast.mp3
    same "$(samples broadcast.mp3)" "$expected"
}

test_ffmpeg_reads_other_formats() {
    clip a.wav 1 3
    mkdir in
    encode -f lavfi -i testsrc=size=32x32:rate=2:duration=3 -i a.wav -codec:a alac in/lossless.m4a \
        -map 0 -map 1 -codec:v mpeg4 -codec:a flac "file:in/-y a:b.mkv" \
        -map 1 lossy.aac -map 1 lossy.webm -map 1 -map 1 tracks.m4a
    same "$(vector in | uniq)" "$(vector a.wav)"
    same "$(vector - <in/lossless.m4a)" "$(vector a.wav)"
    printf 'path,start,end\n%s,1.7,2.6\n' in/lossless.m4a >m4a.csv
    printf 'path,start,end\n%s,1.7,2.6\n' a.wav >wav.csv
    same "$(vector m4a.csv)" "$(vector wav.csv)"
    sed -i s/2.6/3.6/ m4a.csv
    exits 1 'lies outside' stats m4a.csv
    same "$(samples lossy.webm)" $((3 * 48000))
    near "$(samples lossy.aac)" $((3 * 16000)) 2048

    head -c 9000 lossy.webm >cut.webm
    head -c 300 lossy.webm >stub.webm
    exits 0 'skipped: stub.webm' stats --skip-bad stub.webm a.wav
    cat in/lossless.m4a in/lossless.m4a >joined.m4a
    exits 1 'cut.webm: WebM or Matroska that is damaged' stats cut.webm tracks.m4a joined.m4a
    holds stderr 'tracks.m4a: M4A or MP4 that is damaged or lacks exactly one audio track'
    holds stderr 'joined.m4a: several M4A or MP4 files in a row'
}

test_a_video_that_cannot_seek_is_not_decoded_for_each_segment() {
    clip left.wav 1 16 && clip right.wav 30 16
    sox -M left.wav right.wav stereo.wav
    encode -i stereo.wav film.mpg
    encode -cpuflags 0 -i film.mpg -codec:a pcm_f32le whole.wav
    printf '%s\n' utt,path,start,end,channel a,FILE,11,12,1 b,FILE,15,16.2,2 c,FILE,12.1,14.9,1 >list
    sed s/FILE/whole.wav/ list >whole.csv
    sed s/FILE/film.mpg/ list >film.csv
    local expected
    expected=$(vector whole.csv)
    mkdir bin tmp
    printf '#!/bin/sh\necho >>starts\nexec %s "$@"\n' "$(command -v ffmpeg)" >bin/ffmpeg
    chmod +x bin/ffmpeg
    same "$(PATH=$PWD/bin:$PATH TMPDIR=tmp vector --threads 2 film.csv)" "$expected"
    same "$(wc -l <starts)" 2
    same "$(ls -A tmp)" ''
    same "$(ulimit -f 300 && vector film.csv)" "$expected" # no room for the samples
}

# stand_in SCRIPT: bin/ holds the program, and an ffmpeg that runs SCRIPT.
stand_in() {
    mkdir -p bin
    ln -sf "$BUILD/voxleak" bin/
    printf '#!/bin/sh\n%s\n' "$1" >bin/ffmpeg
    chmod +x bin/ffmpeg
    printf '\0\0\0\20ftypM4A \0\0\0\0' >a.m4a
    clip good.wav 1
}

test_ffmpeg_gets_no_name_and_no_list() {
    stand_in 'echo "$@" >>arguments; exit 1'
    printf 'ffconcat version 1.0\nfile good.wav\n' >concat.m4a
    printf '#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\ngood.wav\n#EXT-X-ENDLIST\n' >playlist.mp4
    PATH=$PWD/bin:$PATH exits 1 'concat.m4a: damaged, or not' stats concat.m4a playlist.mp4
    holds stderr 'playlist.mp4: damaged, or not'
    [ ! -e arguments ]
    PATH=$PWD/bin:$PATH exits 1 'a.m4a: M4A or MP4 that is damaged' stats a.m4a
    holds arguments '-protocol_whitelist file -f mov -i file:/dev/stdin'
    lacks arguments a.m4a
}

test_a_failure_of_ffmpeg_itself_is_not_the_files() {
    local script
    for script in 'kill -9 $$' 'exit 127' 'echo Cannot allocate memory >&2; exit 1'; do
        stand_in "$script"
        PATH=$PWD/bin:$PATH exits 1 'a.m4a: ffmpeg failed' stats --skip-bad a.m4a good.wav
        lacks stderr skipped
    done
}

test_no_audio_in_a_folder_is_left_out_in_silence() {
    stand_in '' && rm bin/ffmpeg
    mkdir in
    cp a.m4a in/film.MP4
    cp a.m4a in/good.mp4
    cp good.wav in/
    sox good.wav in/bare.raw
    exits 1 'in/film.MP4: M4A or MP4 is read with the ffmpeg program' \
        env PATH="$PWD/bin" voxleak embed -m fbank-stats in
    holds stderr 'ffmpeg -i FILE'
    holds stderr 'such as in/bare.raw; convert'
    holds stderr 'beside an audio file of the same name, such as in/good.mp4'
}
