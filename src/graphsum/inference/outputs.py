"""The files that a decoding leaves: the release's two, and one of JSON Lines."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from graphsum.runtime.files import require_writable, write_text
from graphsum.runtime.ownership import PREDICTIONS, has_keys, not_ours


class Alternative(TypedDict):
    summary: str
    ids: list[int]
    score: float


@dataclass(frozen=True)
class Prediction:
    id: str
    summary: str
    ids: list[int]
    score: float
    gold: str  # the reference, decoded from its ids
    references: Sequence[str]  # untouched
    hypotheses: list[Alternative] | None = None  # with n_best; the best first
    log_prob: float | None = None  # with candidates
    tokens: int | None = None  # in that sum

    def row(self) -> dict[str, Any]:
        names = "id", "summary", "ids", "score", "hypotheses", "log_prob", "tokens"
        return {name: value for name in names if (value := getattr(self, name)) is not None}


def check_predictions_folder(folder: Path) -> None:
    """The release writes two of the same names, so only our JSON Lines show whose they are."""
    require_writable(folder / PREDICTIONS)
    paths = [folder / f"{PREDICTIONS}.{ending}" for ending in ("jsonl", "candidate", "gold")]
    if paths[0].is_file():
        with paths[0].open("rb") as file:
            if has_keys(file.readline(), {"id", "summary", "ids", "score"}):
                return
    for path in paths:
        if path.exists() and path.stat().st_size:
            raise not_ours(path, "decode_path")


def write_predictions(folder: Path, predictions: Sequence[Prediction]) -> None:
    check_predictions_folder(folder)
    rows = (prediction.row() for prediction in predictions)
    files = {
        "jsonl": [json.dumps(row, ensure_ascii=False) for row in rows],  # first: it marks the rest
        "candidate": [prediction.summary for prediction in predictions],
        "gold": [prediction.gold for prediction in predictions],
    }
    for ending, lines in files.items():
        write_text(folder / f"{PREDICTIONS}.{ending}", "".join(line + "\n" for line in lines))
