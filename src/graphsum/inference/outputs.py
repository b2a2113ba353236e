"""The files that a decoding leaves: the release's two, and one of JSON Lines."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from graphsum.files.atomic import write_text

STEM = "test_final_preds"


@dataclass(frozen=True)
class Prediction:
    id: str
    summary: str
    ids: list[int]
    score: float
    gold: str  # the reference, decoded from its ids
    references: Sequence[str]  # untouched


def write_predictions(folder: Path, predictions: Sequence[Prediction]) -> None:
    rows = ({"id": p.id, "summary": p.summary, "ids": p.ids, "score": p.score} for p in predictions)
    files = {
        "candidate": [prediction.summary for prediction in predictions],
        "gold": [prediction.gold for prediction in predictions],
        "jsonl": [json.dumps(row, ensure_ascii=False) for row in rows],
    }
    for ending, lines in files.items():
        write_text(folder / f"{STEM}.{ending}", "".join(line + "\n" for line in lines))
