"""What the functions return."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class InFolder:
    """A result that is stored. It serves wherever the path of its folder would."""

    folder: Path

    def __fspath__(self) -> str:
        return str(self.folder)
