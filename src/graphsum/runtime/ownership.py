"""Telling the files that GraphSum wrote from those of the user and of other programs."""

import json
from collections.abc import Set
from pathlib import Path

from graphsum.runtime.errors import UserError

PREDICTIONS = "test_final_preds"  # the stem of the files that infer writes, as in the release
INFER_OUTPUT = f"{PREDICTIONS}.jsonl"
PAGE_ENDINGS = (".html", ".htm", ".xhtml")
_PAGE_MARK = b'<meta name="generator" content="GraphSum">'


def is_own_page(path: Path) -> bool:
    if path.suffix.lower() not in PAGE_ENDINGS or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            head = file.read(2048)
    except OSError:  # its reader will say why
        return False
    return _PAGE_MARK in head


def has_keys(text: bytes, keys: Set[str]) -> bool:
    """Whether `text` is a JSON object with at least these."""
    try:
        value = json.loads(text)
    except ValueError:
        return False
    return isinstance(value, dict) and value.keys() >= keys


def not_ours(path: Path, flag: str) -> UserError:
    return UserError(
        f"{path} would be replaced, and GraphSum does not know it as its own; "
        f"move it, or choose another --{flag}"
    )
