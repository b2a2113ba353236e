#!/bin/sh
# Test parity and two workers on paddlepaddle-gpu 2.6.2, the last GPU build that plain pip offers.
# Without a card it computes on the CPU. It is a 0.8 GB download, so CI leaves it out.
#
#   sh scripts/check_gpu_build.sh [VENV FOLDER]    needs Python 3.10 to 3.12
set -eu

root=$(CDPATH='' cd -P "$(dirname "$0")/.." && pwd)
venv=${1:-$root/build/paddle-2.6.2}

[ -x "$venv/bin/python" ] || "${GRAPHSUM_PYTHON:-python3}" -m venv "$venv"
venv=$(CDPATH='' cd -P "$venv" && pwd)
grep -v '^paddlepaddle==' "$root/requirements.txt" >"$venv/requirements.txt"
"$venv/bin/python" -m pip install -q -r "$venv/requirements.txt" paddlepaddle-gpu==2.6.2 'protobuf<7'

# The fused kernels need Paddle 3, so this build always runs the portable ones.
cd "$root"
export GRAPHSUM_REQUIRE_SHARED=1 PYTHONPATH="$root/src"
"$venv/bin/python" -m pytest tests/parity/test_release_parity.py -k portable
GRAPHSUM_KERNELS=portable "$venv/bin/python" -m pytest tests/training/test_fleet.py -k cpu_workers
