"""The texts in one cell of a row: a string, a list, or objects that each hold a text."""

import ast
import json
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from graphsum.corpus.columns import Role, inner_keys
from graphsum.runtime.errors import UserError
from graphsum.settings.reading import ReadingSettings

_STRING = re.compile(r"""'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*\"""", re.DOTALL)
_OBJECTS = re.compile(r"""\s*\[\s*\{\s*['"]""")

Item = tuple[str, Mapping[Any, Any]]  # a text, and the object that held it, if one did


def cell_texts(cell: Any, name: str, role: Role, reading: ReadingSettings, place: str) -> list[str]:
    return [text for text, _ in cell_items(cell, name, role, reading, place)]


def cell_items(
    cell: Any, name: str, role: Role, reading: ReadingSettings, place: str
) -> list[Item]:
    """A list inside the list is one text's paragraphs."""

    def unwrapped(item: Any, around: Mapping[Any, Any]) -> list[tuple[Any, Mapping[Any, Any]]]:
        if not (item and isinstance(item, dict)):
            return [(item, around)]
        return [(item[key], item) for key in inner_keys(name, item, role, reading, place)]

    items = unwrapped(listed(cell), {})
    if len(items) == 1:
        [(value, around)] = items
        if value is None or value == "":
            return []
        if isinstance(value, list):
            items = [(item, _nth(around, n, len(value))) for n, item in enumerate(value)]
    texts = []
    for item, around in (inner for outer in items for inner in unwrapped(*outer)):
        parts = item if isinstance(item, list) else ["" if item is None else item]
        if not all(isinstance(part, str) for part in parts):
            raise UserError(f'{place}: "{name}" must be a string or a list of strings')
        texts.append((encodable("\n\n".join(parts)), around))
    return texts


def _nth(lists: Mapping[Any, Any], index: int, length: int) -> dict[Any, Any]:
    """Hugging Face stores a list of objects as an object of lists."""
    return {
        k: v[index] if isinstance(v, list) and len(v) == length else v for k, v in lists.items()
    }


def listed(value: Any) -> Any:
    """The list that a cell spells as JSON, Python or NumPy would; any other value as it is."""
    if not (isinstance(value, str) and value.lstrip()[:1] + value.rstrip()[-1:] == "[]"):
        return value
    with suppress(ValueError, RecursionError):
        parsed = json.loads(value, strict=False)
        if all(isinstance(item, str | list | dict | None) for item in parsed):
            return parsed
    # NumPy leaves out the commas, which would make Python join the strings.
    if _OBJECTS.match(value):
        spelled = re.sub(r"\}\r?\n *\{", "}, {", value)
    elif re.fullmatch(r"[\s\[\],]*", _STRING.sub("", value)):
        frame = re.sub(r",\s*,", ",", _STRING.sub("S,", value)).replace("S", "{}")
        strings = _STRING.findall(value)
        spelled = frame.format(*(s.replace("\r", "").replace("\n", "\\n") for s in strings))
    else:
        return value
    with suppress(SyntaxError, ValueError, TypeError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of backslashes that escape nothing
        return ast.literal_eval(spelled.strip())
    return value


def encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, as in a cut emoji, which UTF-8 cannot hold."""
    return text.encode("utf-8", "replace").decode()
