"""Any system's summaries, checked against their sources."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import PositiveInt

from graphsum.commands.arguments import as_flags, corpus_files, summaries_file
from graphsum.runtime.console import log, progress_bar
from graphsum.runtime.errors import UserError
from graphsum.settings.base import Flag, validated
from graphsum.settings.output import JsonSwitch
from graphsum.settings.reading import CandidateSettings
from graphsum.settings.run import Arithmetic

if TYPE_CHECKING:
    from graphsum.corpus import Cluster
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


def verify(inputs: Any, candidates: Any, **flags: Any) -> list["Summary"]:
    """Give each sentence a `support`. `inputs` are paths or rows; `candidates` a path or texts."""
    return list(verified(inputs, candidates, flags))


def verified(inputs: Any, candidates: Any, keywords: Mapping[str, Any]) -> Iterator["Summary"]:
    from graphsum.evaluation.support import Verifier
    from graphsum.summarizer.verified import verified_summary

    flags = as_flags("verify", Arguments, keywords)
    with corpus_files(inputs, flags) as paths, summaries_file(candidates) as path:
        options = validated(Arguments, {"inputs": paths, "candidates": path, **flags})
        pairs = _pairs(options)
    verifier = Verifier(options)
    with progress_bar() as bar:
        for text, cluster in bar.track(pairs, description="Verifying"):
            yield verified_summary(text, cluster, verifier)


def _pairs(options: Arguments) -> Sequence[tuple[str, "Cluster"]]:
    from graphsum.corpus import is_corpus, read_input
    from graphsum.corpus.documents import read_document
    from graphsum.evaluation.summary_files import read_outputs

    candidates, [first, *others] = options.candidates, options.inputs
    if any(map(is_corpus, options.inputs)):
        if others:
            raise UserError("verify takes one corpus; give its file, or the folder of its files")
        outputs = read_outputs([candidates], [], first, options, options.limit)
        return list(zip(outputs.summaries[0], outputs.clusters, strict=True))
    place = candidates.resolve()
    if any(path.resolve() in (place, *place.parents) for path in options.inputs):
        raise UserError(f"{candidates} is among the documents, and would support itself; move it")
    [cluster], _ = read_input(options.inputs, options)
    if not (is_corpus(candidates) or candidates.is_dir()):
        return [(read_document(candidates, options.encoding), cluster)]
    [texts] = read_outputs([candidates], [], None, options, options.limit).summaries
    return [(text, cluster) for text in texts]


class Options(Arguments, JsonSwitch):
    common = (*Arguments.common, "json")


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    from graphsum.commands.printing import print_summary
    from graphsum.summarizer.summary import VerifiedSentence

    others = {name: flags[name] for name in flags.keys() - {"inputs", "candidates", "json"}}
    doubts = list[bool]()
    for summary in verified(options.inputs, options.candidates, others):
        print_summary(summary, options.json, with_evidence=True)
        doubts += [s.doubtful for s in summary.sentences if isinstance(s, VerifiedSentence)]
    log.info(f"{sum(doubts):,} of {len(doubts):,} sentences are doubtful")
