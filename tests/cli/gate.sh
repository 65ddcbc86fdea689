# Holding a run at a known point, and checking that files are left alone.

# gated_corpus DIR KALDI: a Kaldi folder of DIR's clips, for --allow-pipes. While ./hold exists, the
# second reading of the last clip waits: the first is the check, and the second the work itself.
gated_corpus() {
    local file id
    mkdir -p "$2"
    for file in "$1"/*/*.wav; do
        id=${file#"$1"/} && id=${id%.wav}
        echo "$id sh gate $file |" >>"$2/wav.scp"
        echo "$id ${id%/*}" >>"$2/utt2spk"
    done
    cat >gate <<GATE
if [ "\$1" = $file ] && [ -e hold ] && [ -z "\${UNGATED:-}" ] && ! mkdir checked 2>/dev/null; then
    touch waiting
    while [ -e hold ]; do sleep 0.02; done
fi
cat "\$1"
GATE
}

# start_held COMMAND...: runs it in the background as $held, until it waits at the gate.
start_held() {
    rm -rf checked waiting
    touch hold
    env --default-signal=INT,QUIT "$@" >held.log 2>&1 &
    held=$!
    until [ -e waiting ]; do
        kill -0 $held || fail "it ended before the gate: $(cat held.log)"
        sleep 0.02
    done
}

# end_held SIGNAL: the run dies of it.
end_held() {
    local code=0
    kill -"$1" $held
    wait $held || code=$?
    rm hold
    same $code $((128 + $(kill -l "$1")))
}

finish_held() {
    rm hold
    wait $held
}

no_partials() {
    same "$(find . -name '*.partial')" ''
}

# spares FILE COMMAND...: it is refused, and the file is as it was.
spares() {
    local before
    before=$(sha256sum <"$1")
    if "${@:2}" >stdout 2>stderr; then fail "${*:2} was not refused"; fi
    grep -qE 'would (be overwritten|overwrite)' stderr || fail "${*:2}: $(cat stderr)"
    same "$(sha256sum <"$1")" "$before"
    no_partials
}
