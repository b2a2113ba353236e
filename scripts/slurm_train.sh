#!/bin/sh
# Train on several SLURM nodes, with a worker on each of their cards. Submit it from GraphSum's
# folder, with the flags of train but for --workers:
#
#   sbatch --nodes=2 --gpus-per-node=4 scripts/slurm_train.sh \
#       --config wikisum --train_set shards/train/part-* --checkpoints runs/wikisum
#
# The same line again resumes from the last checkpoint, as does a requeued job. From another folder,
# set GRAPHSUM_ROOT. Paddle's launcher listens on every interface, on MASTER_PORT among others, and
# copies the environment into logs/JOB/NODE, where the workers' output is too: see docs/gpus.md.
#
#SBATCH --job-name=graphsum-train
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=24:00:00
#SBATCH --requeue
set -eu

refuse() {
    echo "slurm_train.sh: $*" >&2
    exit 2
}

[ -n "${SLURM_JOB_NODELIST:-}" ] || refuse "submit this with sbatch --nodes=N"
[ $# -gt 0 ] || refuse "give the flags of train"

# SLURM runs a copy of this file, so its own path does not lead to GraphSum.
root=${GRAPHSUM_ROOT:-$PWD}
python=${GRAPHSUM_VENV:-$root/.venv}/bin/python
[ -x "$python" ] ||
    refuse "$python is missing; run \`sh run_graphsum.sh install\`, or set GRAPHSUM_ROOT"
export PYTHONPATH="$root/src${PYTHONPATH:+:$PYTHONPATH}"

# The launcher takes IPv4 addresses, and waits for ever unless one node's equals the master's. So
# all are looked up here, once. Debian may give a machine's own name a loopback address.
addresses=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | "$python" -c '
import socket, sys
found = [socket.gethostbyname(name) for name in sys.stdin.read().split()]
print(*found)
sys.exit(len({address.startswith("127.") for address in found}) != 1)') ||
    refuse "$SLURM_JOB_NODELIST must have IPv4 addresses that reach each other; found: $addresses"

logs=logs/$SLURM_JOB_ID
mkdir -p "$logs"
chmod 700 "$logs"  # the environment may hold tokens

# Each node expands the quoted command. If one fails, the others would wait: srun ends them.
exec srun --ntasks-per-node=1 --kill-on-bad-exit=1 sh -c '
    python=$1 addresses=$2 port=$3 logs=$4
    shift 4
    exec "$python" -m paddle.distributed.launch --nnodes "$SLURM_JOB_NUM_NODES" \
        --rank "$SLURM_NODEID" --master "${addresses%% *}:$port" \
        --host "$(echo "$addresses" | cut -d " " -f $((SLURM_NODEID + 1)))" \
        --log_dir "$logs/$SLURM_NODEID" "$@"
' node "$python" "$addresses" "${MASTER_PORT:-$((10000 + SLURM_JOB_ID % 20000))}" "$logs" \
    "$root/src/train.py" "$@"
