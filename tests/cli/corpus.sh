# Small corpora for the tests of reading and embedding them.

# clip PATH N [SECONDS]: noise in a band of its own for each N, the same on every run.
clip() {
    mkdir -p "$(dirname "$1")"
    sox -R -D -n -r 16000 -b 16 "$1" synth "${3:-0.5}" pinknoise band $((300 + 37 * $2)) 400 vol 0.5
}

# voices DIR SPEAKERS UTTERANCES: DIR/sN/M.wav, of several lengths.
voices() {
    local speaker utterance
    for speaker in $(seq "$2"); do
        for utterance in $(seq "$3"); do
            clip "$1/s$speaker/$utterance.wav" $((speaker * 10 + utterance)) "0.$((3 + utterance % 7))"
        done
    done
}

# tiny NAME: installs the fixture model of that name.
tiny() {
    voxleak convert -q "$FIXTURES/models/$1" --as "$1" >/dev/null
}

stats() {
    voxleak embed -m fbank-stats "$@"
}

# The values alone, for one input.
vector() {
    stats -q --no-cache "$@" | cut -f2-
}

ids() {
    stats -q "$@" | cut -f1 | paste -sd' '
}

cache_entries() {
    voxleak cache --json | jq '[.models[].entries] | add // 0'
}

# small_disk KIB COMMAND...: no file can grow past that size, and a write that would fails.
small_disk() {
    (
        trap '' XFSZ
        ulimit -f "$1"
        "${@:2}"
    ) 2>&1 | cat >&2
}

entry_files() {
    find home/cache -mindepth 3 -type f -not -name '.*' "$@" | sort
}
