"""`graphsum summarize`: documents, or each cluster of a corpus, to a summary."""

from dataclasses import replace
from itertools import islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import PositiveInt

from graphsum.commands.destinations import check_page, inputs_of
from graphsum.runtime.console import log, progress_bar
from graphsum.runtime.cpu import usable_cores
from graphsum.runtime.errors import UserError
from graphsum.settings.base import Flag, OptionalPath, validated
from graphsum.settings.output import SummaryOutput
from graphsum.settings.reading import OwnGraphSettings, ReadingSettings
from graphsum.settings.summarizing import ModelOptions, Request

if TYPE_CHECKING:
    from graphsum.corpus import Cluster
    from graphsum.summarizer.summary import SourceDocument, Summary

CLUSTERS_ON_A_PAGE = 50
DOCUMENTS_LISTED = 20


class Options(Request, SummaryOutput, ReadingSettings, OwnGraphSettings, ModelOptions):
    """Input, model and output."""

    common = "inputs", "model", "max_words", "query", "format", "json", "html", "verify", "threads"

    inputs: Annotated[list[Path], Flag.POSITIONAL]
    """Documents (text, Markdown, HTML, PDF, Word, a folder, or - for standard input), which give
    one summary; or a corpus, which gives one for each cluster."""
    model: str = "graphrank"
    """graphrank, bart, lead, lexrank, oracle, graphsum-multinews, graphsum-wikisum, or a
    checkpoint."""
    html: OptionalPath = None
    """Also write a page with the summary, the documents and their graph."""
    limit: PositiveInt | None = None
    """Summarize only this many clusters, from the start of a corpus."""


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    check_page(options.html, inputs_of(dict(options)))
    from graphsum.commands.printing import print_in_format
    from graphsum.corpus import read_input
    from graphsum.graphs.custom import with_graph_function
    from graphsum.summarizer import Summarizer

    given, is_corpus = read_input(options.inputs, options)
    clusters, again = tee(with_graph_function(islice(given, options.limit), options.graph_function))
    chosen = {name: value for name, value in flags.items() if name in ModelOptions.model_fields}
    summarizer = Summarizer.load(options.model, **chosen)
    summaries = summarizer.summarize_corpus(
        clusters,
        options.max_words,
        query=options.query,
        processes=options.threads or usable_cores(),
    )
    coverage, shown = Coverage(), list[tuple["Cluster", "Summary"]]()
    empty = 0
    with progress_bar(is_corpus) as bar:
        for summary, cluster in zip(
            bar.track(summaries, description="Summarizing"), again, strict=True
        ):
            if summary.problem and not is_corpus:
                raise UserError(f"{cluster.place}: {summary.problem}")
            empty += bool(summary.problem)
            if summary.problem and not cluster.oversize:  # the reader has named those
                log.warning(f"{cluster.place}: {summary.problem}; its summary is empty")
            if summary.notice:
                log.warning(f"{cluster.place}: {summary.notice}" if is_corpus else summary.notice)
            print_in_format(summary, options, is_corpus)
            coverage.add(summary)
            if options.html and len(shown) < CLUSTERS_ON_A_PAGE:
                read = cluster if summary.documents else replace(cluster, documents=(), graph=None)
                shown.append((read, summary))
    log.info(coverage)
    if empty:
        log.warning(f"{empty:,} of {coverage.clusters:,} clusters have an empty summary")
    if options.html:
        from graphsum.summarizer.display.page import write_summary_page

        kinds = [summarizer.graph_type(cluster).split(",")[0] for cluster, _ in shown]
        focuses = [summarizer.focus(*result, options.query) for result in shown]
        write_summary_page(options.html, shown, kinds, focuses, options.model, coverage.clusters)


class Coverage:
    """How much of the input a model read."""

    def __init__(self) -> None:
        self.clusters = self._documents = self._words = self._read = self._partial = 0
        self._last: tuple[SourceDocument, ...] = ()

    def add(self, summary: "Summary") -> None:
        self._last = summary.documents
        self.clusters += 1
        self._documents += len(summary.documents)
        self._words += sum(document.words for document in summary.documents)
        self._read += sum(document.words_read for document in summary.documents)
        self._partial += sum(bool(document.unread) for document in summary.documents)

    def __str__(self) -> str:
        whole = self._read == self._words
        share = f"{self._read:,} of the "
        if whole:
            share = "" if self._partial else "all "
        lines = [f"read {share}{self._words:,} words in {self._documents:,} document(s)"]
        if self._partial:  # the reader has named them
            lines[0] += f"; {self._partial:,} had more that was not read"
        if self.clusters == 1:
            notable = [document for document in self._last if not (whole and document.words)]
            lines += [f"  {d.name}: {_share_read(d)}" for d in notable[:DOCUMENTS_LISTED]]
        if not whole and (self.clusters > 1 or self._documents > DOCUMENTS_LISTED):
            lines.append("--json gives the figures of every document")
        return "\n".join(lines)


def _share_read(document: "SourceDocument") -> str:
    return f"{document.words_read:,} of {document.words:,}" if document.words else "empty"
