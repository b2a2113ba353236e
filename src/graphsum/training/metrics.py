"""The record of a run: metrics.jsonl, and VisualDL's curves when it is installed."""

import json
from importlib.util import find_spec
from pathlib import Path

from graphsum.atomic import write_text

METRICS_FILE = "metrics.jsonl"


class Metrics:
    def __init__(self, folder: Path, step: int) -> None:
        """Forget the updates after `step`: they were never saved, and will be made again."""
        self._path = folder / METRICS_FILE
        if self._path.exists():
            lines = self._path.read_text(encoding="utf-8").splitlines(keepends=True)
            whole = (line for line in lines if line.endswith("}\n"))
            write_text(self._path, "".join(x for x in whole if json.loads(x)["step"] <= step))
        self._curves = None
        if find_spec("visualdl"):
            from visualdl import LogWriter

            self._curves = LogWriter(str(folder / "visualdl"))

    def add(self, step: int, values: dict[str, float]) -> None:
        with self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"step": step, **values}) + "\n")
        if self._curves:
            for name, value in values.items():
                self._curves.add_scalar(name, value, step)

    def close(self) -> None:
        if self._curves:
            self._curves.close()
