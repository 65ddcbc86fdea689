. "$ROOT/tests/cli/corpus.sh"

AUDIT=(voxleak audit -q --original in --system b2=anon -m fbank-stats)

undisturbed() {
    voices in 5 4
    voxleak anonymise -q in -o anon
    VOXLEAK_HOME=undisturbed "${AUDIT[@]}" -o out >/dev/null # the report quotes this command
    mv out expected
    mkdir out
}

# Every file that has its proper name is whole.
only_whole_files() {
    local file
    while read -r file; do
        [ "$file" = run.json ] && jq -e . out/run.json >/dev/null || cmp "out/$file" "expected/$file"
    done < <(find out -name '.*' -prune -o -type f -printf '%P\n')
}

test_an_audit_survives_twenty_kills() {
    local round started span
    undisturbed
    started=${EPOCHREALTIME/./}
    VOXLEAK_HOME=elsewhere "${AUDIT[@]}" -o timed >/dev/null
    span=$(((${EPOCHREALTIME/./} - started) / 1000 + 1))
    for round in $(seq 20); do
        # Early kills fall while the cache fills; later ones reach the output.
        timeout --foreground -s KILL "$((1 + RANDOM % (span * round / 20 + 1)))e-3" \
            "${AUDIT[@]}" -o out >/dev/null || true
        only_whole_files
    done
    "${AUDIT[@]}" -o out >/dev/null
    cmp out/results.csv expected/results.csv
    same "$(find out -name '*.kept*' -o -name '*.partial')" ''
}

test_an_audit_survives_a_full_disk() {
    local kib
    undisturbed
    for kib in 0 1 4; do
        exits 1 'cannot write' small_disk $kib "${AUDIT[@]}" -o out
        only_whole_files
    done
    "${AUDIT[@]}" -o out >/dev/null
    cmp out/results.csv expected/results.csv
    same "$(find out -name '*.kept*' -o -name '*.partial')" ''
}
