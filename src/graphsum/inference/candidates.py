"""Summaries that the user gives to be scored, as the ids that the model would have written."""

import re
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from graphsum.corpus import Cluster
from graphsum.corpus.formats import holds_rows, read_rows
from graphsum.corpus.multinews import clean_summary
from graphsum.data import Dataset
from graphsum.evaluation.summary_files import SummaryFile, read_summaries
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.settings.job import Settings
from graphsum.settings.reading import CandidateSettings
from graphsum.text import Tokenizer
from graphsum.text.entities import Marking

_SENTENCE_BREAK = re.compile("<q>", re.IGNORECASE)


class Candidate(NamedTuple):
    text: str  # on one line
    tokens: list[int]  # to score: without <S>, and with </S> unless max_out_len cut it


def read_candidates(
    path: Path, settings: Settings, dataset: Dataset, count: int, tokenizer: Tokenizer
) -> list[Candidate]:
    """One for each of the first `count` clusters, paired as `evaluate` pairs them."""
    reading = CandidateSettings(candidate_column=settings.candidate_column)
    file = read_summaries(path, reading, settings.limit, "candidate")
    clusters = [
        Cluster(dataset[position].id, (), place=f"{dataset.path}, cluster {position + 1}")
        for position in range(count)
    ]
    rows = SummaryFile(dataset.path, clusters).partners_in(file)
    # What infer writes has names in place of markers, so those ids are not the model's.
    stored = {} if settings.entity_markers else _stored_ids(file, reading)
    candidates, foreign = [], 0
    for position, row in enumerate(rows):
        if len(row.references) > 1:
            raise UserError(f"{row.place}: several candidates; give one string for each cluster")
        text, ids = " <q> ".join("".join(row.references).splitlines()), stored.get(row.place)
        if isinstance(ids, list) and _spell(ids, text, tokenizer):
            text = tokenizer.decode(ids)
        else:
            foreign += ids is not None
            marks = settings.entity_markers
            ids = _encode(text, Marking(tokenizer, dataset[position].texts) if marks else tokenizer)
        tokens = ids if len(ids) == settings.max_out_len else [*ids, tokenizer.end_id]
        if (longest := settings.model.longest_output()) and len(tokens) > longest[0]:
            raise UserError(f"{row.place}: {len(tokens)} ids are over {longest[1]}; shorten it")
        candidates.append(Candidate(text, tokens))
    if foreign:
        log.warning(
            f"{file.path}: in {foreign:,} rows the ids do not spell the summary in this "
            "vocabulary; their text is scored"
        )
    return candidates


def _stored_ids(file: SummaryFile, reading: CandidateSettings) -> dict[str, Any]:
    """By the place of each row."""
    if not (isinstance(file.path, Path) and holds_rows(file.path)):
        return {}
    rows = islice(read_rows(file.path, reading, "candidate"), len(file.rows))
    return {row.place: row.values.get("ids") for row in rows}


def _spell(ids: list[Any], text: str, tokenizer: Tokenizer) -> bool:
    """Those of another vocabulary do not, nor those of a summary that was edited since."""
    if not all(isinstance(id_, int) and 0 <= id_ < tokenizer.size for id_ in ids):
        return False
    spelled = clean_summary(tokenizer.decode(ids).strip())
    return tokenizer.end_id not in ids and spelled.split() == clean_summary(text.strip()).split()


def _encode(text: str, tokenizer: Tokenizer) -> list[int]:
    """As a reference is encoded, except that a text with <q> is split there alone."""
    sentences = [sentence.strip() for sentence in _SENTENCE_BREAK.split(text)]
    if len(sentences) == 1 or tokenizer.break_id < 0:
        return tokenizer.encode_summary(" ".join(sentences))[1:-1]
    return [id_ for own in sentences for id_ in (tokenizer.break_id, *tokenizer.encode(own))][1:]
