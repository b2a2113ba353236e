"""Which column, or key, of a row holds what."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Literal

from graphsum.runtime.errors import UserError
from graphsum.settings.reading import ReadingSettings

Role = Literal["documents", "summary", "candidate", "id", "cluster", "title", "graph"]

_SUMMARY_NAMES = (
    "summary summaries reference references tgt_str",
    "discussion",  # VCSum, whose "highlights" are no text
    "highlights target tgt ref abstract gold",
    "reference_summary ref_summary gold_summary target_summary human_summary ground_truth refs",
)
_PREDICTION_NAMES = (
    "prediction predictions pred preds predicted candidate candidates hypothesis hyp generated "
    "decoded predicted_summary pred_summary generated_summary candidate_summary system_summary "
    "model_summary generated_text generation model_output system_output"
)
# A name beats those of later groups. Two names of one group leave a doubt.
_USUAL: dict[Role, tuple[str, ...]] = {
    "documents": (
        "documents document docs doc articles article texts text src_str content body",
        "sources source src context input paragraphs story",
    ),
    "summary": _SUMMARY_NAMES,
    "candidate": (_PREDICTION_NAMES, "summary summaries", "output", *_SUMMARY_NAMES),
    "id": ("id", "idx"),
    "cluster": ("cluster_id", "cluster event_id topic_id story_id group_id"),
    "title": ("query", "title"),
    "graph": ("graph",),
}
# These names mean other things elsewhere, so they count only together.
_LONGBENCH_KEYS = ({"input", "context", "answers"}, {"pred", "answers"})
_LONGBENCH = {"documents": "context", "summary": "answers", "id": "_id", "title": "input"}
_INNER_TEXT_NAMES = {*_USUAL["documents"][0].split(), "paragraphs", "maintext"}
_FIELD_NAMES = {
    "title": "title headline subject",
    "date": "date published published_at publish_date date_publish time timestamp created_at",
    "author": "author authors byline from",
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
    spelled = list(map(plain, names))
    if wanted := [plain(name) for name in named_by_flag(role, reading)]:
        outer = [one if one in spelled else one.rpartition(".")[0] or one for one in wanted]
        return [
            name
            for one in outer
            for number, name in enumerate(names, 1)
            if one in (plain(name), str(number))
        ]
    taken = {
        name
        for other in _USUAL
        if named_by_flag(other, reading)
        for name in candidates(other, names, reading)
    }
    groups = _USUAL[role]
    if role in _LONGBENCH and any(keys <= set(spelled) for keys in _LONGBENCH_KEYS):
        groups = (groups[0], _LONGBENCH[role], *groups[1:])
    for group in groups:
        if found := [n for n in names if _stem(n, role) in group.split() and n not in taken]:
            return found
    return []


def find_columns(
    names: Sequence[str], reading: ReadingSettings, needed: Role, place: str
) -> dict[Role, list[str]]:
    """The columns of every role. `place` names the file and line in messages."""
    listed = _listed(names)
    unread = "summary" if needed == "candidate" else "candidate"
    columns = {role: candidates(role, names, reading) for role in _USUAL if role != unread}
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


def inner_keys(
    column: str, value: Mapping[Any, Any], role: Role, reading: ReadingSettings, place: str
) -> list[str]:
    """Which key holds the text of an object in `column`, or which numbered keys hold its texts.

    A flag names one as `articles.body`.
    """
    names, usual = [key for key in value if isinstance(key, str)], ReadingSettings()
    flagged = (plain(flag).rpartition(".") for flag in named_by_flag(role, reading))
    if wanted := [key for outer, _, key in flagged if outer == plain(column)]:
        found = [name for name in names if plain(name) in wanted]
    else:  # not the vaguer names of documents: an article's `source` is its publisher
        found = [] if role == "documents" else candidates(role, names, usual)
        found = found or [name for name in names if plain(name) in _INNER_TEXT_NAMES]
        texts = [name for name in names if isinstance(value[name], str | list | dict)]
        numbered = {name: m[1] for name in texts if (m := _NUMBERED.fullmatch(plain(name)))}
        if len(found) != 1 and len(set(numbered.values())) == 1 and set(found) <= set(numbered):
            return list(numbered)
    if len(found) != 1:
        raise UserError(
            f"{place}: cannot tell which key in {column!r} holds the text, among "
            f"{_listed(names)}; name one as --{role}_column {column}.KEY"
        )
    return found


def stated_fields(values: Mapping[Any, Any]) -> dict[str, Any]:
    """The title, date and author among the keys of a document's object, or of its row."""
    spelled = {
        plain(key): value
        for key, value in values.items()
        if isinstance(value, str | int | float | list | date) and value
    }
    return {
        field: next((spelled[name] for name in names.split() if name in spelled), "")
        for field, names in _FIELD_NAMES.items()
    }


def is_prediction(name: str) -> bool:
    return plain(name) in _PREDICTION_NAMES.split()


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:30]) or "none"


def _stem(name: str, role: Role) -> str:
    """Texts may be spread over numbered columns: summary_1, summary_2."""
    numbered = role in ("documents", "summary") and _NUMBERED.fullmatch(plain(name))
    return numbered[1] if numbered else plain(name)


def _is_doubtful(found: Sequence[str], role: Role) -> bool:
    repeated = len(set(map(plain, found))) < len(found)
    return role not in ("title", "graph") and (repeated or len({_stem(n, role) for n in found}) > 1)
