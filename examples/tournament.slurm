#!/bin/bash
# A tournament as a Slurm job array: each task plays one shard, and a last job merges them.
#
# Copy this file to a folder that all nodes share and edit the settings below. Then, in that
# folder and with `stackbout` on the PATH, submit the shards (four here) and the merge:
#
#   id=$(sbatch --parsable --array=1-4 tournament.slurm)
#   sbatch --dependency=afterany:${id%;*} -c 1 tournament.slurm merge
#
# The standings are printed to the merge job's slurm-*.out, and the page is merged/report.html
# under $out. A requeued task resumes. If one fails or runs out of time, the merge says which
# shard is unfinished: submit the same two lines again, and only the missing games are played.
# With afterok, Slurm would drop the merge without a word, even if you requeued that task.

#SBATCH --job-name=stackbout
#SBATCH --cpus-per-task=2
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

set -euo pipefail

bots=(dellacherie bcts casual random)
games=40    # for each pair of bots
seed=1      # all shards must share it, so do not draw it here
out=results # use a new folder for each tournament

if [[ ${1-} == merge ]]; then
    exec stackbout merge "$out"/shard-* --out "$out/merged"
fi

# The size of the array is the number of shards, so always submit all of it.
if [[ ${SLURM_ARRAY_TASK_MIN-} != 1 || $SLURM_ARRAY_TASK_MAX != "$SLURM_ARRAY_TASK_COUNT" ]]; then
    echo "Submit this with sbatch --array=1-N, where N is the number of shards." >&2
    exit 2
fi

exec stackbout tournament "${bots[@]}" --games "$games" --seed "$seed" \
    --jobs "${SLURM_CPUS_PER_TASK:-1}" \
    --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
    --out "$out/shard-$SLURM_ARRAY_TASK_ID"
