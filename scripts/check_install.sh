#!/bin/sh
# Install GraphSum from a wheel and from a git URL, each in a new environment outside the
# checkout, and use it there. The wheel holds the working tree, the git URL the last commit.
#
#   sh scripts/check_install.sh            also train and decode, with the example model too
#   sh scripts/check_install.sh --quick    stop after the command and the presets
set -eu

case ${1:-} in
    '' | --quick) quick=${1:-} ;;
    *) echo "usage: sh $0 [--quick]" >&2; exit 2 ;;
esac

root=$(CDPATH='' cd -P "$(dirname "$0")/.." && pwd)
python=${GRAPHSUM_PYTHON:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
unset PYTHONPATH

check() (
    echo "== $1"
    mkdir "$work/use" && cd "$work/use"
    "$python" -m venv venv
    venv/bin/python -m pip install --quiet "$1"
    venv/bin/graphsum --help
    venv/bin/python - <<'PYTHON'
import sys

import graphsum.models  # which registers the systems
from graphsum.settings.presets import PRESETS, preset_names, read_config

assert PRESETS.is_relative_to(sys.prefix), f"the presets came from {PRESETS}"
assert read_config("multinews")
print("presets:", *preset_names())
PYTHON
    if [ -z "$quick" ]; then
        venv/bin/graphsum train --max_steps 20
        venv/bin/graphsum infer --limit 4
        cp "$root/examples/learned_bias.py" mine.py
        own="--model_name mine.py:LearnedBias --checkpoints runs/mine"
        venv/bin/graphsum train $own --max_steps 20
        venv/bin/graphsum infer $own --limit 4
    fi
    rm -rf "$work/use"
)

"$python" -m pip wheel --quiet --no-deps --wheel-dir "$work" "$root"
check "$work"/graphsum-*.whl
check "git+$("$python" -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).as_uri())' "$root")"
echo "Both installations work."
