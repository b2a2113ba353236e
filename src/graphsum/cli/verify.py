"""`graphsum verify`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import PositiveInt

from graphsum.display.console import log, progress_bar
from graphsum.errors import UserError
from graphsum.settings.base import Flag, validated
from graphsum.settings.output import JsonSwitch
from graphsum.settings.reading import CandidateSettings
from graphsum.settings.run import Arithmetic

if TYPE_CHECKING:
    from graphsum.corpus import Cluster


class Options(JsonSwitch, CandidateSettings, Arithmetic):
    """The summaries and their sources."""

    inputs: Annotated[list[Path], Flag.POSITIONAL]
    """A corpus, or the documents of one summary."""
    candidates: Path
    """For a corpus, summaries in any form that evaluate takes. For documents, a file with one."""
    limit: PositiveInt | None = None
    """Verify only this many summaries, from the start."""


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    from graphsum.cli.summaries import print_summary
    from graphsum.summarizer.summary import VerifiedSentence
    from graphsum.summarizer.verified import verified_summary
    from graphsum.verification.support import Verifier

    pairs, verifier, doubts = _pairs(options), Verifier(options), list[bool]()
    with progress_bar() as bar:
        for text, cluster in bar.track(pairs, description="Verifying"):
            summary = verified_summary(text, cluster, verifier)
            print_summary(summary, options.json, with_evidence=True)
            doubts += [s.doubtful for s in summary.sentences if isinstance(s, VerifiedSentence)]
    log.info(f"{sum(doubts):,} of {len(doubts):,} sentences are doubtful")


def _pairs(options: Options) -> Sequence[tuple[str, "Cluster"]]:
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
