"""Summaries written by a network."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import chain, cycle, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from graphsum.checkpoints import open_checkpoint
from graphsum.checkpoints.loading import (
    decoding_settings,
    load_model,
    matching_tokenizer,
    note_choices,
)
from graphsum.checkpoints.ranker import chosen_ranker
from graphsum.corpus import Cluster
from graphsum.corpus.cluster import errors_of
from graphsum.data import Example
from graphsum.data.paragraphs import document_lines
from graphsum.data.prepare import make_example, passages_of
from graphsum.data.windows import within_budget
from graphsum.extractive import Passage, sentences_of
from graphsum.extractive.points import Judge
from graphsum.extractive.salience import SalienceModel
from graphsum.graphs import build_graph
from graphsum.inference.job import decoding_salience
from graphsum.inference.rewriting import Draft, SentenceRewriter
from graphsum.models.settings import SequenceSettings
from graphsum.models.start import start_paddle
from graphsum.runtime.paddle_state import paddle_lock
from graphsum.runtime.parallel import chunks
from graphsum.settings.base import given, note_no_effect
from graphsum.settings.job import Settings
from graphsum.settings.search import RULES_VERSION
from graphsum.settings.summarizing import Request
from graphsum.settings.systems import system_of
from graphsum.summarizer.briefs import (
    Brief,
    assembled,
    briefs_of,
    current,
    with_notices,
    with_strays,
)
from graphsum.summarizer.drafts import Told, checked, unchecked
from graphsum.summarizer.extractive import Plan, plan_of
from graphsum.summarizer.focus import Focus, sentence_focus
from graphsum.summarizer.summary import Sentence, Summary, run_on
from graphsum.text.paragraphs import split_paragraphs
from graphsum.text.prose import Prose
from graphsum.text.sentences import ends_sentence
from graphsum.text.words import count_words

if TYPE_CHECKING:
    from graphsum.evaluation.support import Verifier
    from graphsum.inference.generator import SummaryGenerator
    from graphsum.models.contract import SummaryModel
    from graphsum.search import Hypothesis

LEAST_SPELLED = 0.5  # share of the letters that the vocabulary must know
UNREAD_STORY = "a story that this model cannot read is told in the documents' own words"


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


class Task(NamedTuple):
    """A story, as a network reads it."""

    brief: Brief
    example: Example
    problem: str  # why it cannot


class Neural:
    """A checkpoint."""

    def __init__(
        self,
        folder: Path,
        flags: Mapping[str, Any],
        verifier: Callable[[], "Verifier"],
        judge: Judge | None,
    ) -> None:
        self._checkpoint = checkpoint = open_checkpoint(folder)
        self._flags, self._judge = flags, judge
        self._configure(flags)
        note_no_effect(given(flags) & {"encoder"}, "a checkpoint, which holds its weights")
        note_choices(self._settings, flags, checkpoint)
        self._tokenizer = matching_tokenizer(self._settings.vocab_path, checkpoint)
        self._ranker = chosen_ranker(self._settings, self._tokenizer)
        self._network = SharedNetwork(
            partial(load_model, checkpoint, self._settings.model, self._tokenizer)
        )
        is_bart = isinstance(self._settings.model, system_of("graphsum-bart"))
        self._verifier = verifier() if is_bart else None

    def with_search(self, search: Mapping[str, Any]) -> "Neural":
        other = copy(self)
        other._configure({**self._flags, **search})
        note_choices(other._settings, search, None)
        return other

    def graph_type(self, cluster: Cluster) -> str:
        is_custom = cluster.graph is not None and "graph_type" not in self._flags
        replaces = is_custom and "custom" not in self._settings.graph_kinds
        return "custom" if replaces else self._settings.graph_type

    def summarize(
        self, clusters: Iterable[Cluster], request: Request, processes: int
    ) -> Iterator[Summary]:
        with self._network.generator(self._settings, self._salience) as generator:
            size = generator.batch_size
        for batch in chunks(map(self._in_lines, clusters), size):
            plans = [with_strays(plan_of(each, request, self._judge), each) for each in batch]
            tasks = list(map(partial(self._tasks, request), batch, plans))
            told = self._tell(list(chain(*tasks)), request.query)
            for plan, own in zip(plans, tasks, strict=True):
                yield self._summary(plan.blank, own, list(islice(told, len(own))))

    def focus(self, cluster: Cluster, summary: Summary, query: str) -> Focus | None:
        cluster = self._in_lines(cluster)
        plan, found = plan_of(cluster, Request(query=query), self._judge), []
        for section, paragraphs in summary.layout():
            example = self._example(cluster, plan, section.documents, query)
            written = tuple(Sentence(s.statement, s.sources) for s in chain(*paragraphs))
            with self._network.generator(self._settings, self._salience) as generator:
                focus = sentence_focus(
                    generator.model, example, replace(summary, sentences=written), self._settings
                )
            if focus is None or (len(summary.sections) > 1 and len(focus.attention) < len(written)):
                return None
            found.append(focus)
        return _side_by_side(found)

    def _configure(self, flags: Mapping[str, Any]) -> None:
        chosen = {name: value for name, value in flags.items() if name != "encoder"}
        self._settings = decoding_settings(
            self._checkpoint, {"rules_version": RULES_VERSION} | chosen
        )
        self._salience = decoding_salience(self._settings)

    def _in_lines(self, cluster: Cluster) -> Cluster:
        """With a paragraph wherever this model sees one, so that the plan numbers them alike."""
        texts = (
            text if lines == split_paragraphs(text) else "\n\n".join(lines)
            for text in cluster.documents
            for lines in [document_lines(text, self._settings)]
        )
        return replace(cluster, documents=tuple(texts))

    def _tasks(self, request: Request, cluster: Cluster, plan: Plan) -> list[Task]:
        tasks = []
        for brief in briefs_of(plan, cluster, request.max_words):
            example = self._example(cluster, plan, brief.part.story.documents, request.query)
            tasks.append(Task(brief, example, self._problem(example)))
        return tasks

    def _tell(self, tasks: Sequence[Task], query: str) -> Iterator[Told]:
        written = iter(self._write([task for task in tasks if not task.problem], query))
        for brief, _, problem in tasks:
            if problem:
                yield Told(brief.extract(), UNREAD_STORY)
            elif self._verifier:
                yield checked([next(written)], brief, self._verifier)
            else:
                yield unchecked(next(written), brief)

    def _write(self, tasks: Sequence[Task], query: str) -> list[list[Draft]]:
        examples = [task.example for task in tasks]
        with self._network.generator(self._settings, self._salience) as generator:
            if not self._settings.rewrite_sentences:
                found = chain(*map(generator, chunks(examples, generator.batch_size)))
                return list(map(self._drafts, found, examples))
            rewriter = SentenceRewriter(generator)
            written = rewriter([self._selected(rewriter, task, query) for task in tasks])
        return [[draft for rewriting in own for draft in rewriting.drafts] for own in written]

    def _selected(self, rewriter: SentenceRewriter, task: Task, query: str) -> list[Passage]:
        read = passages_of(task.example, self._tokenizer, self._settings.max_para_num)
        selected = rewriter.select(read, task.brief.words, query)
        return [replace(s, paragraph=task.example.lines[s.paragraph]) for s in selected]

    def _summary(self, blank: Summary, tasks: Sequence[Task], told: Sequence[Told]) -> Summary:
        if blank.problem:
            return blank
        read = sum((self._words_read(task.example) for task in tasks), Counter[int]())
        documents = tuple(
            replace(document, words_read=min(document.words, read[number]))
            for number, document in enumerate(blank.documents)
        )
        if all(task.problem for task in tasks):
            return Summary(blank.id, (), documents, tasks[0].problem)
        stories, notices = zip(*told, strict=True)
        summary = assembled(blank, [task.brief for task in tasks], stories)
        return with_notices(replace(summary, documents=documents), notices)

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

    def _example(
        self, cluster: Cluster, plan: Plan, documents: Collection[int], query: str
    ) -> Example:
        """Of the current sentences of some documents. Paragraphs keep their numbers."""
        settings, kind = self._settings, self.graph_type(cluster)
        changes: dict[str, Any] = {
            "max_nsents": min(settings.max_nsents or 1 << 30, settings.max_para_num)
        }
        if query and settings.paragraph_choice == "lead" and "paragraph_choice" not in self._flags:
            changes["paragraph_choice"] = "graphrank"
        story, lines = _story_of(cluster, plan, documents, kind)
        example = make_example(
            story,
            self._tokenizer,
            settings.model_copy(update=changes),
            kind.split(","),
            query,
            self._ranker,
        )
        return replace(
            example,
            graphs=dict(zip(settings.graph_kinds, cycle(example.graphs.values()))),
            lines=[
                lines[d][line] for d, line in zip(example.documents, example.lines, strict=True)
            ],
        )

    def _words_read(self, example: Example) -> Counter[int]:
        """Of each document."""
        read = Counter[int]()
        paragraphs = [ids[: self._settings.max_para_len] for ids in example.paragraphs]
        if paragraphs and isinstance(model := self._settings.model, SequenceSettings):
            paragraphs = within_budget(paragraphs, example.documents, model.max_src_len)
        cuts_words = self._settings.paragraph_rule == "release"  # before it makes the ids
        for document, text, ids, kept in zip(
            example.documents, example.texts, example.paragraphs, paragraphs, strict=True
        ):
            whole = self._tokenizer.encode(text) if cuts_words else ids
            read[document] += round(len(kept) / len(whole) * count_words(text))
        return read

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


def _side_by_side(stories: Sequence[Focus]) -> Focus:
    """A sentence attends to no other story. A centre past its story's places is past them all."""
    places = [place for story in stories for place in story.places]
    attention, centres, start = [], [], 0
    for story in stories:
        after = len(places) - start - len(story.places)
        attention.append(np.pad(story.attention, [(0, 0), (start, after)]))
        centres.append(story.centres + start + after * (story.centres >= len(story.places)))
        start += len(story.places)
    return Focus(places, np.concatenate(attention), np.concatenate(centres))


def _story_of(
    cluster: Cluster, plan: Plan, documents: Collection[int], graph_type: str
) -> tuple[Cluster, list[list[int]]]:
    """The cluster with only that text, and the numbers that its paragraphs had in each document."""
    paragraphs = [document.paragraphs for document in plan.blank.documents]
    texts = {(d, line): text for d in sorted(documents) for line, text in enumerate(paragraphs[d])}
    for d, line in texts.keys() & {(s.document, s.paragraph) for s in plan.superseded}:
        sentences = [Passage(s.text, d, line) for s in sentences_of([[texts[d, line]]])]
        texts[d, line] = run_on([sentence.text for sentence in current(sentences, plan)])
    lines = [[n for n in range(len(own)) if texts.get((d, n))] for d, own in enumerate(paragraphs)]
    kept = tuple("\n\n".join(texts[d, line] for line in own) for d, own in enumerate(lines))
    graph = cluster.graph
    if "custom" in graph_type.split(",") and graph is not None and not callable(graph):
        starts = np.cumsum([0, *map(len, paragraphs)])
        rows = [starts[d] + line for d, own in enumerate(lines) for line in own]
        with errors_of(cluster):
            graph = build_graph(list(chain(*paragraphs)), graph)[np.ix_(rows, rows)]
    return replace(cluster, documents=kept, graph=graph), lines
