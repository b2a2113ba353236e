"""Save every non-ASCII document of the shared data in each encoding that holds it, and read it.

A misread gives another text with no message. `--every N` tries each N-th document of
Multi-News-500, and all those of the other corpora.
"""

import argparse
import gzip
import json
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from measure import SHARED, require

from graphsum import UserError, read_corpus
from graphsum.corpus.documents import document_text

DATA = SHARED / "data"
ENCODINGS = ("utf-8", "utf-16", "cp1252", "gb18030")


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def texts_in(path: Path) -> Iterator[str]:
    """Documents and summaries, decoded as the data's README says, without any detection."""
    if "opinosis" in path.parts and path.suffix in (".data", ".gold"):
        yield path.read_bytes().decode("cp1252")
    elif path.name.endswith(".jsonl.gz"):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            yield from (text for line in lines for text in strings(json.loads(line)))
    elif path.suffix == ".json":
        yield from strings(json.loads(path.read_bytes()))
    elif path.suffix in (".jsonl", ".csv", ".tsv", ".src"):
        flags = {"summary_column": "discussion"} if path.name == "short_dev.jsonl" else {}
        for cluster in read_corpus(path, encoding="utf-8", **flags):
            yield from (*cluster.documents, *cluster.references)


def non_ascii_texts(every: int) -> Iterator[str]:
    for path in sorted(DATA.rglob("*")):
        step = every if path.parent.name == "multinews-500" else 1
        yield from islice((text for text in texts_in(path) if not text.isascii()), 0, None, step)


def outcome(text: str, encoding: str) -> str:
    try:
        content = text.encode(encoding)
    except UnicodeEncodeError:
        return "not encodable"
    try:
        read = document_text(content, "document", None)
    except UserError:
        return "refused"
    return "right" if read == text.removeprefix("\ufeff") else "misread"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N")
    every = parser.parse_args().every
    require(DATA / "multinews-500/test.jsonl.gz", DATA / "chinese/csl3k_train.tsv")
    counts: Counter[tuple[str, str, str]] = Counter()
    for text in non_ascii_texts(every):
        script = (
            "Chinese"
            if 10 * sum("一" <= c <= "鿿" for c in text[:200]) > len(text[:200])
            else "other"
        )
        for encoding in ENCODINGS:
            result = outcome(text, encoding)
            counts[encoding, script, result] += 1
            if result in ("misread", "refused"):
                print(f"{result} as {encoding}: {text[:60]!r}", file=sys.stderr)
    for key, count in sorted(counts.items()):
        print(*key, count, sep="\t")


if __name__ == "__main__":
    main()
