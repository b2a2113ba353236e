"""Summaries written by a network."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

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
from graphsum.extractive import Passage
from graphsum.extractive.salience import SalienceModel
from graphsum.inference.job import decoding_salience
from graphsum.inference.rewriting import Draft, summarize_batch
from graphsum.models.settings import SequenceSettings
from graphsum.models.start import start_paddle
from graphsum.runtime.paddle_state import paddle_lock
from graphsum.runtime.parallel import chunks
from graphsum.settings.base import given, note_no_effect
from graphsum.settings.job import Settings
from graphsum.settings.summarizing import Request
from graphsum.summarizer.extractive import with_warnings
from graphsum.summarizer.focus import Focus, sentence_focus
from graphsum.summarizer.summary import NO_TEXT, Sentence, Summary, documents_of, sources_of
from graphsum.text.prose import Prose
from graphsum.text.sentences import ends_sentence
from graphsum.text.words import count_words, first_words

if TYPE_CHECKING:
    from graphsum.inference.generator import SummaryGenerator
    from graphsum.models.contract import SummaryModel
    from graphsum.search import Hypothesis

LEAST_SPELLED = 0.5  # share of the letters that the vocabulary must know
MOST_SOURCES = 3  # of one sentence, each with at least half the weight of the first


class SharedNetwork:
    """One loaded network, which threads and searches share."""

    def __init__(self, load: Callable[[], "SummaryModel"]) -> None:
        """It is loaded at first use, on the card that is current then, and stays there."""
        self._load = load
        self._generator: SummaryGenerator | None = None
        self._gpu: int | None = None

    @contextmanager
    def generator(
        self, settings: Settings, salience: SalienceModel | None = None
    ) -> Iterator["SummaryGenerator"]:
        """For this thread alone. A generator function must not yield inside the block."""
        with paddle_lock():
            self._gpu = start_paddle(settings.use_cuda, settings.threads, self._gpu)
            from graphsum.inference.generator import SummaryGenerator

            if self._generator is None:
                model = self._load()
                self._generator = SummaryGenerator(model, model.tokenizer, settings, salience)
            elif settings != self._generator.settings or salience is not self._generator.salience:
                self._generator.search_with(settings, salience)
            yield self._generator


def accepted(draft: Draft) -> Sentence:
    """Every sentence of every network passes here, before its summary is cut to length."""
    ranked = sources_of(draft.origins)
    strongest = (s for s in ranked[:MOST_SOURCES] if 2 * s.weight >= ranked[0].weight)
    return Sentence(draft.text, tuple(strongest))


def within(sentences: Sequence[Sentence], max_words: int | None) -> tuple[Sentence, ...]:
    """The first sentences that fit or, if none does, the start of the first."""
    kept, words = list(sentences), sum(count_words(sentence.text) for sentence in sentences)
    while max_words and words > max_words:
        if len(kept) == 1:
            return (replace(kept[0], text=first_words(kept[0].text, max_words)),)
        words -= count_words(kept.pop().text)
    return tuple(kept)


class Neural:
    """A checkpoint."""

    def __init__(self, folder: Path, flags: Mapping[str, Any]) -> None:
        self._checkpoint = checkpoint = open_checkpoint(folder)
        self._flags = flags
        self._configure(flags)
        note_no_effect(given(flags) & {"encoder"}, "a checkpoint, which holds its weights")
        note_choices(self._settings, flags, checkpoint)
        self._tokenizer = matching_tokenizer(self._settings.vocab_path, checkpoint)
        self._ranker = chosen_ranker(self._settings, self._tokenizer)
        self._network = SharedNetwork(
            partial(load_model, checkpoint, self._settings.model, self._tokenizer)
        )

    def with_search(self, search: Mapping[str, Any]) -> "Neural":
        other = copy(self)
        other._configure({**self._flags, **search})
        note_choices(other._settings, search, None)
        return other

    def graph_type(self, cluster: Cluster) -> str:
        is_custom = cluster.graph is not None and "graph_type" not in self._flags
        return "custom" if is_custom else self._settings.graph_type

    def summarize(
        self, clusters: Iterable[Cluster], request: Request, processes: int
    ) -> Iterator[Summary]:
        with self._network.generator(self._settings, self._salience) as generator:
            size = generator.batch_size
        for batch in chunks(clusters, size):
            examples = [self._example(cluster, request.query) for cluster in batch]
            blanks = list(map(self._blank, batch, examples))
            usable = [e for e, blank in zip(examples, blanks, strict=True) if not blank.problem]
            with self._network.generator(self._settings, self._salience) as generator:
                found = iter(summarize_batch(generator, usable, request.max_words, request.query))
            for example, blank in zip(examples, blanks, strict=True):
                if blank.problem:
                    yield blank
                    continue
                written = list(map(accepted, self._drafts(next(found), example)))
                summary = replace(blank, sentences=within(written, request.max_words))
                yield with_warnings(summary, request.query)

    def focus(self, cluster: Cluster, summary: Summary, query: str) -> Focus | None:
        example = self._example(cluster, query)
        with self._network.generator(self._settings, self._salience) as generator:
            return sentence_focus(generator.model, example, summary, self._settings)

    def _configure(self, flags: Mapping[str, Any]) -> None:
        chosen = {name: value for name, value in flags.items() if name != "encoder"}
        self._settings = decoding_settings(self._checkpoint, chosen)
        self._salience = decoding_salience(self._settings)

    def _drafts(self, best: "Hypothesis", example: Example) -> list[Draft]:
        """As prose, each with its mean attention, and less a last one that the search cut."""
        tokenizer = self._tokenizer
        restore = str.strip if tokenizer.verbatim else Prose(example.texts).restore
        read = list(map(Passage, example.texts, example.documents, example.lines))
        drafts = [
            Draft(text, list(zip(read, best.attention[span].mean(axis=0).tolist(), strict=False)))
            for span in tokenizer.sentences(best.ids)
            if (text := restore(tokenizer.decode(best.ids[span])))
        ]
        was_cut = len(best.ids) == self._settings.max_out_len
        unfinished = was_cut and len(drafts) > 1 and not ends_sentence(drafts[-1].text)
        return drafts[:-1] if unfinished else drafts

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
