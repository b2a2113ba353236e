"""Telling the files that GraphSum wrote from those of the user and of other programs."""

import json
from collections.abc import Set
from pathlib import Path

from graphsum.errors import UserError

PAGE_ENDINGS = (".html", ".htm", ".xhtml")
_PAGE_MARKS = (
    b'<meta name="generator" content="GraphSum">',
    b"<style>\n:root { color-scheme: light dark; --faint: #8883; --quiet: #777;",  # of 0.1.0
)


def is_own_page(path: Path) -> bool:
    if path.suffix.lower() not in PAGE_ENDINGS or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            head = file.read(2048)
    except OSError:  # its reader will say why
        return False
    return any(mark in head for mark in _PAGE_MARKS)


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
