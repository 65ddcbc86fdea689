. "$ROOT/tests/cli/corpus.sh"

submit() {
    timeout 300 sbatch --parsable --wait --cpus-per-task=1 "$1" "$ROOT/tools/slurm/voxleak.sbatch" \
        "${@:2}" >/dev/null || fail "$(cat slurm-*.out)"
}

# spread ARRAY COMMAND...: the tasks, then a last job, which must find everything in the cache.
spread() {
    submit --array="$1" "${@:2}"
    same "$(find . -name 'slurm-*_*.out' | wc -l)" 4
    entry_files -printf '%p %i\n' >filled
    submit --job-name=last "${@:2}"
    entry_files -printf '%p %i\n' | cmp - filled
}

test_four_tasks_embed_as_one_process_does() {
    voices in 4 5
    tiny e-vpc
    voxleak embed -m e-vpc in -o alone.npz --no-cache
    spread 0-3 embed -m e-vpc in -o spread.npz
    same "$(wc -l <filled)" 20
    same "$(grep -ho '[0-9]* of 20' slurm-*_*.out | awk '{ sum += $1 } END { print sum }')" 20
    cmp alone.npz spread.npz
}

test_four_tasks_audit_as_one_process_does() {
    voices in 6 4
    voxleak anonymise -q in -o anon
    tiny e-vpc
    tiny w-nt
    local audit=(audit --original in --system b2=anon -m e-vpc -m w-nt)
    voxleak "${audit[@]}" -o alone --no-cache >/dev/null
    spread 1-4 "${audit[@]}" -o spread
    same "$(wc -l <filled)" 96
    diff -r --exclude run.json --exclude .voxleak-audit -I '^<pre>voxleak audit ' alone spread # both quote their command
}
