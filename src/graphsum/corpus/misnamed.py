"""Rows in a file whose name does not say so, such as JSON Lines in test.txt."""

import re
from pathlib import Path

from graphsum.corpus.columns import Role, candidates
from graphsum.corpus.files import START_BYTES, ascii_start, open_bytes
from graphsum.runtime.errors import UserError
from graphsum.settings.reading import ReadingSettings

_JSON = re.compile(r'(\[\s*)?\{\s*"[^"\n]*"\s*:')
_JSON_THEN_PROSE = re.compile(r"[^\r\n]*\}[ \t]*[\r\n]\s*[^\W\d]")
_NO_ROW = ("#", "//", "```")
_HEADER = re.compile(r'("?\w+"?)?([,;\t]"?\w[\w ]*"?){1,50}(?=[\r\n])', re.ASCII)
_ROLES: tuple[Role, ...] = ("documents", "summary", "id", "cluster", "candidate")


def ending_by_content(path: Path) -> str | None:
    try:
        with open_bytes(path) as stream:
            return ending_of_rows(stream.read(START_BYTES))
    except (UserError, OSError):  # for whichever reader takes the file to report
        return None


def ending_of_rows(content: bytes) -> str | None:
    """The ending that `content` should have had, or None if it holds no rows."""
    start = ascii_start(content)
    if _JSON.match(start):
        return None if _JSON_THEN_PROSE.match(start) else ".jsonl"
    # With a comment or a fence above the rows, the JSON reader names that line.
    lines = [line for line in re.split("[\r\n]", start) if line and not line.startswith(_NO_ROW)]
    if len(lines) > 1 and all(map(_JSON.match, lines)):
        return ".jsonl"
    if header := _HEADER.match(start):
        names, reading = re.split("[,;\t]", header[0].replace('"', "")), ReadingSettings()
        if len({name for role in _ROLES for name in candidates(role, names, reading)}) > 1:
            return ".tsv" if "\t" in header[0] else ".csv"
    return None
