"""Which column, or key, of a row holds what."""

import re
from collections.abc import Sequence
from typing import Literal

from graphsum.errors import UserError
from graphsum.settings.reading import ReadingSettings

Role = Literal["documents", "summary", "id", "cluster", "title", "graph"]

# A name beats those of later groups. Two names of one group leave a doubt.
_USUAL: dict[Role, tuple[str, ...]] = {
    "documents": (
        "documents document docs doc articles article texts text src_str content body",
        "sources source src context input paragraphs story",
    ),
    "summary": (
        "summary summaries reference references tgt_str",
        "discussion",  # VCSum, whose "highlights" are no text
        "highlights target tgt ref abstract gold",
    ),
    "id": ("id", "idx"),
    "cluster": ("cluster_id", "cluster event_id topic_id story_id group_id"),
    "title": ("query", "title"),
    "graph": ("graph",),
}
_NUMBERED = re.compile(r"(.*?)_?\d+")


def plain(name: object) -> str:
    """`cluster_id` for ` Cluster ID`"""
    return re.sub(r"[\s_-]+", "_", str(name).strip().lower())


def named_by_flag(role: Role, reading: ReadingSettings) -> list[str]:
    flag: str | None = getattr(reading, f"{role}_column", None)
    return flag.split(",") if flag else []


def candidates(role: Role, names: Sequence[str], reading: ReadingSettings) -> list[str]:
    """The columns that a flag names, or else those with the best of the usual names."""
    if wanted := [plain(name) for name in named_by_flag(role, reading)]:
        return [
            name
            for one in wanted
            for number, name in enumerate(names, 1)
            if one in (plain(name), str(number))
        ]
    taken = {
        name
        for other in _USUAL
        if named_by_flag(other, reading)
        for name in candidates(other, names, reading)
    }
    for group in _USUAL[role]:
        if found := [n for n in names if _stem(n, role) in group.split() and n not in taken]:
            return found
    return []


def find_columns(
    names: Sequence[str], reading: ReadingSettings, needed: Role, place: str
) -> dict[Role, list[str]]:
    """The columns of every role. `place` names the file and line in messages."""
    listed = ", ".join(repr(name[:40]) for name in names[:30]) or "none"
    columns = {role: candidates(role, names, reading) for role in _USUAL}
    for role, found in columns.items():
        flagged = named_by_flag(role, reading)
        if len(found) < len(flagged):
            raise UserError(
                f"{place}: --{role}_column names {','.join(flagged)!r}, but there are {listed}"
            )
        if not flagged and _is_doubtful(found, role):
            raise UserError(
                f"{place}: {' and '.join(map(repr, found))} could each be the {role} column; "
                f"name one of {listed} with --{role}_column"
            )
    if not columns[needed]:
        raise UserError(
            f"{place}: no {needed} column among {listed}; name it with --{needed}_column"
        )
    return columns


def _stem(name: str, role: Role) -> str:
    """Texts may be spread over numbered columns: summary_1, summary_2."""
    numbered = role in ("documents", "summary") and _NUMBERED.fullmatch(plain(name))
    return numbered[1] if numbered else plain(name)


def _is_doubtful(found: Sequence[str], role: Role) -> bool:
    repeated = len(set(map(plain, found))) < len(found)
    return role not in ("title", "graph") and (repeated or len({_stem(n, role) for n in found}) > 1)
