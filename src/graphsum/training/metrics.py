"""The record of a run: metrics.jsonl, and VisualDL's curves when it is installed."""

import json
import math
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from graphsum.checkpoints.run_folder import saving
from graphsum.runtime.files import write_text
from graphsum.runtime.ownership import has_keys, not_ours

METRICS_FILE = "metrics.jsonl"
_KEYS = {"step", "loss", "learning_rate", "seconds"}
_CUT_LINE = re.compile(rb'(\{"step": [^}\n]*|\{[step":]*)?\0*')


def check_metrics_file(folder: Path) -> None:
    """Refuse one that another program wrote. A crash may have cut or garbled lines of ours."""
    path = folder / METRICS_FILE
    if not path.exists() or _CUT_LINE.fullmatch(content := path.read_bytes()):
        return
    records = [line for line in content.splitlines() if has_keys(line, set())]
    if not records or not all(has_keys(line, _KEYS) for line in records):
        raise not_ours(path, "checkpoints")


def read_metrics(folder: Path) -> list[dict[str, Any]]:
    path = folder / METRICS_FILE
    lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    return [json.loads(line) for line in lines if math.isfinite(_step_of(line))]


class Metrics:
    def __init__(self, folder: Path, step: int) -> None:
        """Forget the updates after `step`: they were never saved, and will be made again."""
        self._path = folder / METRICS_FILE
        if self._path.exists():
            lines = self._path.read_bytes().splitlines(keepends=True)
            kept = b"".join(line for line in lines if _step_of(line) <= step)
            with saving(self._path):
                write_text(self._path, kept.decode())
        self._curves: Any = None  # opened by the first value, so a finished run gains no file

    def add(self, step: int, values: dict[str, Any]) -> None:
        with saving(self._path), self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"step": step, **values}) + "\n")
        if not self._curves and find_spec("visualdl"):
            from visualdl import LogWriter

            self._curves = LogWriter(str(self._path.parent / "visualdl"))
        if self._curves:
            for name, value in values.items():
                add = self._curves.add_text if isinstance(value, str) else self._curves.add_scalar
                add(name, value, step)

    def close(self) -> None:
        if self._curves:
            self._curves.close()


def _step_of(line: bytes) -> float:
    """Infinite for a line that a crash cut or garbled."""
    try:
        return float(json.loads(line)["step"]) if line.endswith(b"\n") else math.inf
    except (ValueError, KeyError, TypeError):
        return math.inf
