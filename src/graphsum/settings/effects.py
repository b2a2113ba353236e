"""Saying that a setting was accepted and changes nothing, so that it is no false ablation."""

from collections.abc import Iterable, Mapping
from typing import Any

from graphsum.display.console import log


def note_no_effect(names: Iterable[str], subject: str) -> None:
    if listed := sorted(names):
        verb = "has" if len(listed) == 1 else "have"
        log.warning(f"{', '.join(listed)} {verb} no effect on {subject}")


def given(flags: Mapping[str, Any]) -> set[str]:
    """The release's scripts pass an empty value for what they do not use."""
    return {name for name, value in flags.items() if value not in ("", None)}
