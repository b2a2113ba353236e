"""Code in the user's own file, named as FILE.py:NAME."""

import hashlib
import re
import sys
import traceback
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from graphsum.runtime.errors import UserError

_NAME = re.compile(r"(.+\.py):(\w+)", re.DOTALL)


def is_custom(model_name: object) -> bool:
    return isinstance(model_name, str) and bool(_NAME.fullmatch(model_name))


def short_name(model_name: str) -> str:
    """Without the file, which may move."""
    return model_name.rpartition(":")[2]


def file_of(model_name: str) -> Path:
    return Path(model_name.rpartition(":")[0]).expanduser().resolve()


def user_object(model_name: str, setting: str = "model_name") -> Any:
    """Run the file, unless it has run as it is now. None if it lacks the name."""
    path = file_of(model_name)
    if not path.is_file():
        raise UserError(f"{setting}: {path} does not exist; check the path")
    return getattr(_module(path, path.read_bytes()), short_name(model_name), None)


@cache
def _module(path: Path, source: bytes) -> ModuleType:
    digest = hashlib.sha256(bytes(path) + source).hexdigest()[:12]
    module = sys.modules[f"graphsum_model_{digest}"] = ModuleType(f"graphsum_model_{digest}")
    module.__file__ = str(path)
    sys.path.insert(0, str(path.parent))  # as for a script, so that it can import its neighbours
    try:
        exec(compile(source, path, "exec"), vars(module))
    except Exception as error:  # the user's code may raise anything
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise UserError(f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from error
    finally:
        sys.path.remove(str(path.parent))
    return module
