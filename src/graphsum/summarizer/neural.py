"""Summaries written by a checkpoint's model."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from graphsum.checkpoints import open_checkpoint
from graphsum.checkpoints.loading import (
    decoding_settings,
    load_model,
    matching_tokenizer,
    note_choices,
)
from graphsum.checkpoints.ranker import chosen_ranker
from graphsum.corpus import Cluster
from graphsum.data import Example
from graphsum.data.paragraphs import document_lines
from graphsum.data.prepare import make_example
from graphsum.data.windows import within_budget
from graphsum.models.settings import SequenceSettings
from graphsum.runtime.parallel import chunks
from graphsum.settings.base import given, note_no_effect
from graphsum.settings.job import Settings
from graphsum.settings.summarizing import Request
from graphsum.summarizer.focus import Focus, sentence_focus
from graphsum.summarizer.network import SharedNetwork
from graphsum.summarizer.outlined import with_warnings
from graphsum.summarizer.summary import Summary, documents_of
from graphsum.summarizer.system import NO_TEXT
from graphsum.summarizer.written import within, written_sentences
from graphsum.text.words import count_words

LEAST_SPELLED = 0.5  # share of the letters that the vocabulary must know


class Neural:
    def __init__(self, folder: Path, flags: Mapping[str, Any]) -> None:
        self._checkpoint = checkpoint = open_checkpoint(folder)
        self._flags = flags
        self._settings = self._resolved(flags)
        note_no_effect(given(flags) & {"encoder"}, "a checkpoint, which holds its weights")
        note_choices(self._settings, flags, checkpoint)
        self._tokenizer = matching_tokenizer(self._settings.vocab_path, checkpoint)
        self._ranker = chosen_ranker(self._settings, self._tokenizer)
        self._network = SharedNetwork(
            partial(load_model, checkpoint, self._settings.model, self._tokenizer)
        )

    def with_search(self, search: Mapping[str, Any]) -> "Neural":
        other = copy(self)
        other._settings = self._resolved({**self._flags, **search})
        note_choices(other._settings, search, None)
        return other

    def graph_type(self, cluster: Cluster) -> str:
        is_custom = cluster.graph is not None and "graph_type" not in self._flags
        return "custom" if is_custom else self._settings.graph_type

    def summarize(
        self, clusters: Iterable[Cluster], request: Request, processes: int
    ) -> Iterator[Summary]:
        with self._network.generator(self._settings) as generator:
            size = generator.batch_size
        for batch in chunks(clusters, size):
            examples = [self._example(cluster, request.query) for cluster in batch]
            blanks = list(map(self._blank, batch, examples))
            usable = [e for e, blank in zip(examples, blanks, strict=True) if not blank.problem]
            with self._network.generator(self._settings) as generator:
                found = iter(generator(usable, request.max_words, request.query))
            for example, blank in zip(examples, blanks, strict=True):
                if blank.problem:
                    yield blank
                    continue
                written = written_sentences(next(found), example, self._tokenizer, self._settings)
                summary = replace(blank, sentences=within(written, request.max_words))
                yield with_warnings(summary, request.query)

    def focus(self, cluster: Cluster, summary: Summary, query: str) -> Focus | None:
        example = self._example(cluster, query)
        with self._network.generator(self._settings) as generator:
            return sentence_focus(generator.model, example, summary, self._settings)

    def _resolved(self, flags: Mapping[str, Any]) -> Settings:
        chosen = {name: value for name, value in flags.items() if name != "encoder"}
        return decoding_settings(self._checkpoint, chosen)

    def _example(self, cluster: Cluster, query: str) -> Example:
        settings, kind = self._settings, self.graph_type(cluster)
        changes: dict[str, Any] = {
            "max_nsents": min(settings.max_nsents or 1 << 30, settings.max_para_num)
        }
        if query and settings.paragraph_choice == "lead" and "paragraph_choice" not in self._flags:
            changes["paragraph_choice"] = "graphrank"
        example = make_example(
            cluster,
            self._tokenizer,
            settings.model_copy(update=changes),
            [kind],
            query,
            self._ranker,
        )
        return replace(example, graphs={settings.graph_type: example.graphs[kind]})

    def _blank(self, cluster: Cluster, example: Example) -> Summary:
        """All of a summary but its sentences."""
        read = [0] * len(cluster.documents)
        paragraphs = [ids[: self._settings.max_para_len] for ids in example.paragraphs]
        if paragraphs and isinstance(model := self._settings.model, SequenceSettings):
            paragraphs = within_budget(paragraphs, example.documents, model.max_src_len)
        cuts_words = self._settings.paragraph_rule == "release"  # before it makes the ids
        for document, text, ids, kept in zip(
            example.documents, example.texts, example.paragraphs, paragraphs, strict=True
        ):
            whole = self._tokenizer.encode(text) if cuts_words else ids
            read[document] += round(len(kept) / len(whole) * count_words(text))
        lines = [document_lines(text, self._settings) for text in cluster.documents]
        problem = self._problem(example) if any(lines) else NO_TEXT
        return Summary(cluster.id, (), documents_of(cluster, lines, read), problem)

    def _problem(self, example: Example) -> str:
        if not example.paragraphs:
            return (
                f"this model reads only paragraphs of over {self._settings.min_src_ntokens} "
                "words, and there is none; give --min_src_ntokens 0"
            )
        text = " ".join(example.texts)
        spelled = self._tokenizer.decode(self._tokenizer.encode(text))
        if sum(map(str.isalpha, spelled)) < LEAST_SPELLED * sum(map(str.isalpha, text)):
            return (
                f"the vocabulary of {self._checkpoint.folder} cannot spell this text's language; "
                "use graphrank, or a model that was trained on it"
            )
        return ""
