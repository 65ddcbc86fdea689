#!/usr/bin/env bash
# Runs `voxleak embed` or `voxleak audit` under Slurm. As an array, each task fills the cache with
# its shard; as a plain job, it writes the output from that cache:
#
#     shards=$(sbatch --parsable --array=1-16 voxleak.sbatch audit OPTION...)
#     sbatch --dependency=afterany:"$shards" voxleak.sbatch audit OPTION...
#
# Every node must see the audio and one VOXLEAK_HOME. VOXLEAK names the program if it is not on
# the PATH. Options given to sbatch replace these:
#SBATCH --job-name=voxleak
#SBATCH --cpus-per-task=8
#SBATCH --mem=8G
#SBATCH --time=4:00:00
#SBATCH --requeue
set -euo pipefail

command=${1:?usage: sbatch [--array=1-N] voxleak.sbatch embed|audit OPTION...}
options=(--threads "${SLURM_CPUS_PER_TASK:-1}")
if [ -n "${SLURM_ARRAY_TASK_ID:-}" ]; then
    first=${SLURM_ARRAY_TASK_MIN:?} step=${SLURM_ARRAY_TASK_STEP:-1}
    index=$(((SLURM_ARRAY_TASK_ID - first) / step + 1))
    count=$(((SLURM_ARRAY_TASK_MAX - first) / step + 1))
    options+=(--shard "$index/$count")
fi
exec "${VOXLEAK:-voxleak}" "$command" "${options[@]}" "${@:2}"
