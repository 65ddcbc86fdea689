# The attacker who undoes disguises. The speech is synthetic, and the model a probe.
. "$ROOT/tests/cli/speech.sh"
. "$ROOT/tests/cli/audit_lib.sh"
. "$ROOT/tests/cli/corpus.sh"

audit() {
    voxleak audit -q --original "${ORIGINAL:-plain.csv}" -m fbank-stats --replicates 100 \
        --back-end none "$@"
}

# eer OUT SYSTEM ATTACKER
eer() {
    cell "$1/results.csv" "$2,fbank-stats,ignorant,$3,speaker,all,eer,"
}

inverses() {
    jq -r --arg system "$2" '.undoing[] | select(.system == $system) | .inverses | join(", ")' \
        "$1/run.json"
}

# Every other recording is played at 4/3 of its speed, and the rest at 3/4.
shifted() {
    local file speeds=(1.333 0.75) count=0
    mkdir shifted
    for file in plain/*; do
        sox -R -V1 "$file" "shifted/${file#*/}" gain -3 speed "${speeds[count++ % 2]}"
    done
}

test_a_disguise_is_undone_and_its_inverse_named() {
    speech 8
    shifted
    sed 1d plain.csv | cut -d, -f1,5 | tr , ' ' | respoken anew
    audit --system shifted=shifted --system anew=anew --tables -o out >stdout
    same "$(inverses out shifted | tr -d , | xargs -n2 | sed -n 1,2p | sort | xargs)" 'speed 133% speed 75%'
    between "$(eer out shifted pretrained)" 0.3 0.5
    between "$(eer out shifted undo)" 0 0.25 # this probe has 0.13 on the originals
    holds stdout 'shifted: The inverses that help fbank-stats, best first: speed'
    holds out/report.html 'The inverses that help fbank-stats, best first: speed'
    same "$(inverses out anew)" ''
    holds stdout 'anew: No inverse'
    lacks out/results.csv anew,fbank-stats,ignorant,undo

    # With labels that say nothing, the inverses are still found, and gain nothing.
    awk -F, -v OFS=, 'NR > 1 { $3 = "x" (NR + int((NR - 2) / 8) * 3) % 8 } 1' plain.csv >shuffled.csv
    ORIGINAL=shuffled.csv audit --system shifted=shifted -o shuffled >/dev/null
    between "$(eer shuffled shifted undo)" 0.4 0.65

    audit --system shifted=shifted --no-undo --tables -o plainly >stdout
    lacks plainly/results.csv ,undo,
    holds stdout 'Undoing the disguise of shifted: --no-undo was given.'
    same "$(eer plainly shifted pretrained)" "$(eer out shifted pretrained)"
}

test_shards_and_the_cache_change_nothing() {
    speech 8
    shifted
    audit --system shifted=shifted --no-cache --threads 3 --isa portable -o direct >/dev/null
    audit --system shifted=shifted --shard 1/2
    audit --system shifted=shifted --shard 2/2
    local entries
    entries=$(cache_entries)
    audit --system shifted=shifted -o out >/dev/null
    same "$(cache_entries)" "$entries"
    holds out/results.csv ,undo,
    cmp direct/results.csv out/results.csv
}
