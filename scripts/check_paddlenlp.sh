#!/bin/sh
# Run the XLNet and ERNIE tests, which skip without paddlenlp. It adds 0.7 GB and pins an older
# huggingface_hub, so it gets an environment of its own, and CI leaves it out.
#
#   sh scripts/check_paddlenlp.sh [VENV FOLDER]
set -eu

root=$(CDPATH='' cd -P "$(dirname "$0")/.." && pwd)
venv=${1:-$root/build/paddlenlp}

[ -x "$venv/bin/python" ] || "${GRAPHSUM_PYTHON:-python3}" -m venv "$venv"
venv=$(CDPATH='' cd -P "$venv" && pwd)
"$venv/bin/python" -m pip install -q -e "${root}[paddlenlp]" pytest
"$venv/bin/python" -c 'import paddlenlp.transformers'

cd "$root"
exec "$venv/bin/python" -m pytest tests/pretrained/test_paddlenlp.py
