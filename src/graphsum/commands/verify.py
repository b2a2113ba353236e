"""`graphsum verify`: any system's summaries, checked against their sources."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import PositiveInt

from graphsum.commands.arguments import as_flags
from graphsum.runtime.console import log, progress_bar
from graphsum.runtime.errors import UserError
from graphsum.settings.base import Flag, validated
from graphsum.settings.output import JsonSwitch
from graphsum.settings.reading import CandidateSettings
from graphsum.settings.run import Arithmetic

if TYPE_CHECKING:
    from graphsum.corpus import Cluster
    from graphsum.corpus.in_memory import Source
    from graphsum.summarizer import Summary


class Arguments(CandidateSettings, Arithmetic):
    """The summaries and their sources."""

    common: ClassVar[tuple[str, ...]] = "inputs", "candidates", "limit", "compute_type"

    inputs: Annotated[list[Path], Flag.POSITIONAL]
    """A corpus, or the documents of one summary."""
    candidates: Path
    """For a corpus, summaries in any form that evaluate takes. For documents, a file with one."""
    limit: PositiveInt | None = None
    """Verify only this many summaries, from the start."""


class Options(Arguments, JsonSwitch):
    common = (*Arguments.common, "json")


def verify(corpus: Any, candidates: Any, **flags: Any) -> list["Summary"]:
    """Give each sentence a `support`. `corpus` is paths or rows; `candidates` a path or texts."""
    from graphsum.corpus.in_memory import corpus_sources, summaries_source

    # The two arguments stand for the command's paths.
    flags = as_flags("verify", Arguments, flags) | {"inputs": [], "candidates": ""}
    sources, summaries = corpus_sources(corpus), summaries_source(candidates, "candidates")
    return list(_verified(sources, summaries, validated(Arguments, flags)))


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    from graphsum.commands.printing import print_summary
    from graphsum.summarizer.summary import VerifiedSentence

    doubts = list[bool]()
    for summary in _verified(options.inputs, options.candidates, options):
        print_summary(summary, options.json, with_evidence=True)
        doubts += [s.doubtful for s in summary.sentences if isinstance(s, VerifiedSentence)]
    log.info(f"{sum(doubts):,} of {len(doubts):,} sentences are doubtful")


def _verified(
    sources: Sequence["Source"], candidates: "Source", options: Arguments
) -> Iterator["Summary"]:
    from graphsum.evaluation.support import Verifier
    from graphsum.summarizer.verified import verified_summary

    pairs = _pairs(sources, candidates, options)
    verifier = Verifier(options)
    with progress_bar() as bar:
        for text, cluster in bar.track(pairs, description="Verifying"):
            yield verified_summary(text, cluster, verifier)


def _pairs(
    sources: Sequence["Source"], candidates: "Source", options: Arguments
) -> Sequence[tuple[str, "Cluster"]]:
    from graphsum.corpus import is_corpus, read_documents
    from graphsum.corpus.in_memory import paths_among
    from graphsum.corpus.readers import read_text
    from graphsum.evaluation.summary_files import read_outputs

    paths = paths_among(sources)
    if not paths or any(map(is_corpus, paths)):
        if len(sources) > 1:
            raise UserError("verify takes one corpus; give its file, or the folder of its files")
        outputs = read_outputs([candidates], [], sources[0], options, options.limit)
        return list(zip(outputs.summaries[0], outputs.clusters, strict=True))
    if isinstance(candidates, Path) and any(
        candidates.resolve().is_relative_to(path.resolve()) for path in paths
    ):
        raise UserError(f"{candidates} is among the documents, and would support itself; move it")
    cluster = read_documents(paths, options.encoding)
    if isinstance(candidates, Path) and not (is_corpus(candidates) or candidates.is_dir()):
        return [(read_text(candidates, options.encoding), cluster)]
    [texts] = read_outputs([candidates], [], None, options, options.limit).summaries
    return [(text, cluster) for text in texts]
