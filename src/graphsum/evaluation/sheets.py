"""Blinded ranking sheets for a human evaluation, and reading them back."""

import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel

from graphsum.corpus.columns import plain
from graphsum.corpus.files import ending, visible_entries
from graphsum.corpus.rows import Row
from graphsum.corpus.tables import find_header
from graphsum.evaluation.splitting import unmarked
from graphsum.evaluation.summary_files import Outputs
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import atomic_folder, is_occupied
from graphsum.runtime.tables import write_csv

KEY_FILE = "key.json"
LONGEST_CELL = 32_000  # what spreadsheets hold
INSTRUCTIONS = (
    "Rank the summaries of each item, from 1 (best). Weigh whether a summary gives the important "
    "facts, reads well, and avoids repeating itself. Equals share a rank: 1, 2, 2, 4."
)

SystemRanks = dict[str, int]  # each system's rank, for one item on one sheet


class AnswerKey(BaseModel):
    """What the raters must not see."""

    version: int = 1
    systems: list[str]
    clusters: dict[str, str] = {}  # item -> the cluster's id
    codes: dict[str, dict[str, str]] = {}  # item -> a summary's code -> its system


def write_sheets(
    folder: Path, names: Sequence[str], outputs: Outputs, count: int, raters: int, seed: int
) -> None:
    """The same sample for every rater, each with its own order of items and of summaries."""
    if len(names) < 2:
        raise UserError("ranking needs at least two systems")
    if is_occupied(folder):
        raise UserError(f"{folder} is not empty; choose another --output")
    draw, key = random.Random(seed), AnswerKey(systems=list(names))
    sample = draw.sample(range(len(outputs.clusters)), min(count, len(outputs.clusters)))
    with atomic_folder(folder) as scratch:
        for rater in range(1, raters + 1):
            rows = [[INSTRUCTIONS], ["item", "code", "rank", "text"]]
            for number, position in enumerate(draw.sample(sample, len(sample)), 1):
                item, cluster = f"r{rater}-{number}", outputs.clusters[position]
                key.clusters[item], key.codes[item] = cluster.id, {}
                shown = [("source", text) for text in cluster.documents if text.strip()]
                shown = shown or [("reference", text) for text in cluster.references if text]
                for place, system in enumerate(draw.sample(range(len(names)), len(names)), 1):
                    key.codes[item][f"summary {place}"] = names[system]
                    shown.append((f"summary {place}", outputs.summaries[system][position]))
                rows += [[item, code, "", unmarked(text)[:LONGEST_CELL]] for code, text in shown]
            write_csv(scratch / f"sheet-{rater}.csv", rows)
        (scratch / KEY_FILE).write_text(key.model_dump_json(indent=2), encoding="utf-8")


def sheets_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if sheets := [file for file in visible_entries(path) if ending(file) in (".csv", ".tsv")]:
        return sheets
    raise UserError(f"{path} holds no sheets; save them as CSV")


def read_key(path: Path) -> AnswerKey:
    try:
        key = AnswerKey.model_validate(json.loads(path.read_bytes()))
    except ValueError:
        raise UserError(f"{path} is not the {KEY_FILE} that `graphsum sheets` wrote") from None
    if key.version > 1:
        raise UserError(f"{path} is from a newer GraphSum; upgrade this one")
    return key


def read_rankings(
    sheets: Sequence[Path], key: AnswerKey, encoding: str | None = None
) -> list[SystemRanks]:
    """Items without any rank are left out, with a note."""
    ranked: dict[str, SystemRanks] = {}
    places: dict[str, str] = {}
    for place, cells, oversize in (row for sheet in sheets for row in _rows(sheet, encoding)):
        if oversize:
            raise UserError(f"{place} is {oversize}; save the filled sheet as CSV again")
        item, code, rank = (cells[name].strip().lower() for name in ("item", "code", "rank"))
        if code in ("source", "reference"):
            continue
        if code not in key.codes.get(item, {}):
            raise UserError(f"{place}: the key has no {code!r} of {item!r}; check --key")
        places.setdefault(item, place)
        if rank and key.codes[item][code] in ranked.setdefault(item, {}):
            raise UserError(f"{place}: {item} is ranked twice; give each sheet once")
        if rank:
            ranked[item][key.codes[item][code]] = _rank(rank, len(key.systems), place)
    for item, ranking in ranked.items():
        if len(ranking) < len(key.systems):
            raise UserError(f"{places[item]}: {item} is ranked in part; rank all its summaries")
    if not ranked:
        raise UserError("no sheet has a rank; fill in the rank column first")
    if len(ranked) < len(key.codes):
        log.warning(f"{len(key.codes) - len(ranked)} of {len(key.codes)} items are not ranked")
    return list(ranked.values())


def _rows(sheet: Path, encoding: str | None) -> Iterator[Row]:
    def is_header(names: list[str]) -> bool:
        return {"item", "code", "rank"} <= set(map(plain, names))

    table, header = find_header(sheet, encoding, is_header)
    if header is None:
        raise UserError(f"{sheet} has no columns item, code and rank; save a filled sheet as CSV")
    return table.rows(list(map(plain, header.cells)), header.line)


def _rank(text: str, worst: int, place: str) -> int:
    whole, _, fraction = text.replace(",", ".").partition(".")
    if not whole.isdecimal() or fraction.strip("0") or not 1 <= int(whole) <= worst:
        raise UserError(f"{place}: the rank is {text!r}; give a whole number from 1 to {worst}")
    return int(whole)
