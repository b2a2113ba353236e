"""Documents to a summary: the Python front door."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from graphsum.corpus import Cluster, oversize
from graphsum.corpus.cells import encodable
from graphsum.corpus.cluster import CustomGraph
from graphsum.corpus.in_memory import clusters_in
from graphsum.corpus.oversize import unless_all_oversize
from graphsum.extractive.points import Judge
from graphsum.extractive.salience import holds_salience
from graphsum.graphs import MAX_PARAGRAPHS
from graphsum.runtime.errors import UserError
from graphsum.settings.base import validated
from graphsum.settings.reading import ReadingSettings
from graphsum.settings.run import Arithmetic
from graphsum.settings.search import SearchSettings
from graphsum.settings.summarizing import CallOptions, ModelOptions, Request
from graphsum.summarizer.extractive import EXTRACTIVE, Extractive
from graphsum.summarizer.focus import Focus
from graphsum.summarizer.salient import Salient
from graphsum.summarizer.summary import Sentence, Source, Summary
from graphsum.text.paragraphs import split_paragraphs

if TYPE_CHECKING:
    from graphsum.evaluation.support import Relation, Verifier

__all__ = ["Sentence", "Source", "Summarizer", "Summary"]

PUBLISHED = ("graphsum-multinews", "graphsum-wikisum")


class Backend(Protocol):
    """What `Summarizer` asks of a way to summarize."""

    def summarize(
        self, clusters: Iterable[Cluster], request: Request, processes: int
    ) -> Iterator[Summary]:
        """One summary for each cluster, in order."""

    def with_search(self, search: Mapping[str, Any]) -> "Backend":
        """The same model, with some settings of its search replaced."""

    def graph_type(self, cluster: Cluster) -> str:
        """The graph that it reads for this cluster."""


class Summarizer:
    """A loaded model, which several threads may share. Make one with `Summarizer.load`."""

    def __init__(self, system: Backend, verifier: "Verifier | None" = None) -> None:
        """With a `verifier`, each sentence is given its support."""
        self._system, self._verifier = system, verifier

    @classmethod
    def load(cls, model: str | PathLike[str] = "graphrank", **settings: Any) -> "Summarizer":
        """`model` is a name or a checkpoint's folder; `settings` are flags, such as `beam_size`."""
        options = validated(ModelOptions, settings)
        verifier = cache(partial(_verifier, options))  # loaded last, after any mistake has shown

        def judge(pairs: Sequence[tuple[str, str]]) -> Sequence["Relation"]:
            return verifier().relations(pairs) if pairs else ()

        flags = {name: value for name, value in settings.items() if name != "verify"}
        system = _backend(model, options, flags, verifier, judge if options.verify else None)
        return cls(system, verifier() if options.verify else None)

    def summarize(
        self,
        documents: Sequence[str],
        max_words: int | None = None,
        *,
        query: str | None = None,
        graph: CustomGraph | None = None,
        **search: Any,
    ) -> Summary:
        """Summarize texts that are about one thing.

        `graph` is a matrix over all their paragraphs, or a function from paragraphs to one.
        `search` replaces settings of the search, such as `beam_size`, for this call.
        """
        texts = [documents] if isinstance(documents, str) else list(documents)
        if not all(isinstance(text, str) for text in texts):
            raise UserError("documents must be a list of strings; read_documents reads files")
        cluster = Cluster("0", tuple(map(encodable, texts)), graph=graph)
        [summary] = self.summarize_corpus([cluster], max_words, query=query, **search)
        if summary.problem:
            raise UserError(summary.problem)
        return summary

    def summarize_corpus(
        self,
        rows: Iterable[Any],
        max_words: int | None = None,
        *,
        query: str | None = None,
        processes: int = 1,
        **settings: Any,
    ) -> Iterator[Summary]:
        """Stream one summary for each row. An empty one says why in its `problem`.

        `settings` are those of the search, and the names of columns, such as `documents_column`.
        """
        request = validated(Request, {"max_words": max_words, "query": query or ""})
        options = validated(CallOptions, settings)
        search = {name: settings[name] for name in settings.keys() & SearchSettings.model_fields}
        system = self._system.with_search(search) if search else self._system
        clusters = map(self._within_limits, clusters_in(rows, options))
        waiting = deque[Cluster]()  # those that the system has taken and not yet summarized

        def taken(cluster: Cluster) -> Cluster:
            waiting.append(cluster)
            return cluster

        def finished(summary: Summary) -> Summary:
            cluster = waiting.popleft()
            if cluster.oversize:
                return replace(summary, problem=f"the cluster is {cluster.oversize}")
            return with_support(summary, self._verifier, cluster) if self._verifier else summary

        if self._verifier:
            from graphsum.summarizer.verified import with_support

            processes = 1  # it stays in this one
        summaries = system.summarize(map(taken, unless_all_oversize(clusters)), request, processes)
        return map(finished, summaries)

    def graph_type(self, cluster: Cluster) -> str:
        return self._system.graph_type(cluster)

    def focus(self, documents: Any, summary: Summary, query: str = "") -> Focus | None:
        """Where a GraphSum checkpoint looks for each sentence. None for other models.

        `documents` is the list of texts, or the row, that `summary` was made of.
        """
        from graphsum.summarizer.neural import Neural

        [cluster] = clusters_in([documents], ReadingSettings())
        system = self._system
        return system.focus(cluster, summary, query) if isinstance(system, Neural) else None

    def _within_limits(self, cluster: Cluster) -> Cluster:
        if sum(map(len, cluster.documents)) > oversize.MAX_CHARACTERS:
            limit = oversize.too_large(cluster.place).limit
        elif (count := self._paragraphs_in_graph(cluster)) > MAX_PARAGRAPHS:
            limit = (
                f"over the limit: a graph has at most {MAX_PARAGRAPHS:,} paragraphs, not "
                f"{count:,}; summarize it in parts, or with the similarity graph"
            )
        else:
            return cluster
        return replace(cluster, documents=(), names=(), graph=None, oversize=limit)

    def _paragraphs_in_graph(self, cluster: Cluster) -> int:
        """Only graphrank makes a matrix over a whole cluster, and only for other graphs."""
        is_graphrank = isinstance(self._system, Extractive) and self._system.name == "graphrank"
        if not is_graphrank or self.graph_type(cluster) == "similarity":
            return 0
        return sum(len(split_paragraphs(document)) for document in cluster.documents)


def _verifier(hardware: Arithmetic) -> "Verifier":
    from graphsum.evaluation.support import Verifier

    return Verifier(hardware)


def _backend(
    model: str | PathLike[str],
    options: ModelOptions,
    flags: Mapping[str, Any],
    verifier: Callable[[], "Verifier"],
    judge: Judge | None,
) -> Backend:
    if model in EXTRACTIVE or holds_salience(Path(model)):
        used = {"graph_type", "vocab_path", "threads", *(Arithmetic.model_fields if judge else ())}
        if unused := sorted(flags.keys() - used):
            raise UserError(f"{unused[0]} has no effect on {model}; leave it out")
        if model in EXTRACTIVE:
            return Extractive(str(model), options.graph_type, judge=judge)
        return Salient(str(model), options.graph_type, judge=judge, model=Path(model).resolve())
    from graphsum.checkpoints import holds_selector
    from graphsum.summarizer.bart import Bart
    from graphsum.summarizer.neural import Neural
    from graphsum.summarizer.selector import Selecting

    flags = {name: value for name, value in flags.items() if name != "base_url"}
    if model == "bart":
        return Bart(flags, verifier, judge)
    if model in PUBLISHED:
        return Neural(*_published(str(model), options, flags), verifier, judge)
    if not Path(model).exists():
        names = ", ".join((*EXTRACTIVE, "bart", *PUBLISHED))
        raise UserError(f"the model {model} is neither a checkpoint nor one of {names}")
    kind = Selecting if holds_selector(Path(model)) else Neural
    return kind(Path(model), flags, verifier, judge)


def _published(
    name: str, options: ModelOptions, flags: Mapping[str, Any]
) -> tuple[Path, dict[str, Any]]:
    from graphsum.checkpoints.published import download, published_checkpoint

    dataset = name.removeprefix("graphsum-")
    defaults = {"config": dataset, "vocab_path": download("vocab", options)}
    return published_checkpoint(dataset, options), {**defaults, **flags}
