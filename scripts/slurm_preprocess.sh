#!/bin/sh
# Preprocess a corpus as a SLURM array, one part a task. Submit it from GraphSum's folder:
#
#   sbatch --array=1-64 scripts/slurm_preprocess.sh shards/train train.jsonl \
#       --config wikisum --vocab_path vocab.model
#
# Task K writes shards/train/part-K. Submit the same line again to make what is missing, or set
# PARTS=64 and name some tasks: --array=7,12. From another folder, set GRAPHSUM_ROOT.
#
#SBATCH --job-name=graphsum-preprocess
#SBATCH --cpus-per-task=8
#SBATCH --mem=16G
#SBATCH --time=4:00:00
#SBATCH --requeue
set -eu

refuse() {
    echo "slurm_preprocess.sh: $*" >&2
    exit 2
}

[ $# -ge 2 ] || refuse "give the output folder, then the corpus and the flags of preprocess"
[ -n "${SLURM_ARRAY_TASK_ID:-}" ] || refuse "submit this with sbatch --array=1-N"
if [ -z "${PARTS:-}" ]; then
    [ "$SLURM_ARRAY_TASK_MIN" = 1 ] && [ "$SLURM_ARRAY_TASK_MAX" = "$SLURM_ARRAY_TASK_COUNT" ] ||
        refuse "give --array=1-N, or set PARTS=N to make only some of the parts"
fi

# SLURM runs a copy of this file, so its own path does not lead to GraphSum.
root=${GRAPHSUM_ROOT:-$PWD}
python=${GRAPHSUM_VENV:-$root/.venv}/bin/python
[ -x "$python" ] ||
    refuse "$python is missing; run \`sh run_graphsum.sh install\`, or set GRAPHSUM_ROOT"
export PYTHONPATH="$root/src${PYTHONPATH:+:$PYTHONPATH}"

output=$1
shift
exec "$python" -m graphsum preprocess --n_cpus "${SLURM_CPUS_PER_TASK:-1}" "$@" \
    --part "$SLURM_ARRAY_TASK_ID/${PARTS:-$SLURM_ARRAY_TASK_COUNT}" \
    --output "$output/part-$SLURM_ARRAY_TASK_ID"
