"""`graphsum reproduce`: the published checkpoint on its test set, beside the published results."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from graphsum.checkpoints import published
from graphsum.commands.printing import print_table
from graphsum.corpus import Cluster
from graphsum.corpus.files import read_lines
from graphsum.evaluation.comparison import Comparison
from graphsum.evaluation.published import PAPER, RELEASE, published_scores
from graphsum.evaluation.summary_files import Outputs
from graphsum.inference import InferenceJob, Prediction, infer
from graphsum.inference.outputs import check_predictions_folder
from graphsum.runtime.console import log
from graphsum.runtime.errors import GraphSumError, UserError
from graphsum.settings.base import Flag, validated
from graphsum.settings.output import TableSettings
from graphsum.settings.run import DecodingRun, DownloadSettings
from graphsum.settings.scoring import ScoringSettings
from graphsum.settings.search import SearchSettings

OURS, THEIRS = "GraphSum, decoded here", "the release's summaries, scored here"
REFERENCES = {
    "release": "the release's references, decoded from ids",
    "untouched": "the untouched references of its data",
}


class Options(DownloadSettings, ScoringSettings, TableSettings, DecodingRun, SearchSettings):
    """The published experiment; its settings replace the defaults of the search."""

    dataset: Annotated[Literal["multinews", "wikisum"], Flag.POSITIONAL]
    """multinews or wikisum."""
    references: Literal["release", "untouched"] = "release"
    """Score against the references decoded from ids, as the release did, or against their text."""


class Published(NamedTuple):
    summaries: list[str]
    references: list[str] | None


@dataclass(frozen=True)
class Reproduction:
    comparison: Comparison
    references: str
    total: int  # clusters in the test set
    paired: int  # of those decoded, how many have a published summary
    identical: int

    def notes(self) -> list[str]:
        count = len(self.comparison.outputs.clusters)
        notes = [
            f"Scored {count:,} of {self.total:,} clusters against {REFERENCES[self.references]}."
        ]
        if self.paired:
            same = f"{self.identical:,} of {self.paired:,} ({self.identical / self.paired:.1%})"
            notes.append(f"Identical to the published summaries: {same}.")
        if self.paired < count:
            notes.append(f"{count - self.paired:,} have no published summary to pair with.")
        return notes + self.comparison.notes()

    def as_dict(self) -> dict[str, Any]:
        fields = ("references", "total", "paired", "identical")
        return self.comparison.as_dict() | {name: getattr(self, name) for name in fields}


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    decoding = {*DecodingRun.model_fields, *SearchSettings.model_fields}
    if result := _reproduce(options, {name: flags[name] for name in decoding & flags.keys()}):
        print_table(options, result.comparison.rows(), result.notes(), result.as_dict())


def _reproduce(options: Options, flags: Mapping[str, Any]) -> Reproduction | None:
    """`flags` go to `infer`, over the published settings. Like it, this may return None."""
    dataset = options.dataset
    job = InferenceJob.from_flags(
        {
            "config": dataset,
            "vocab_path": published.download("vocab", options),
            "init_checkpoint": published.published_checkpoint(dataset, options),
            "test_set": _test_folder(published.published_test_set(dataset, options)),
            "decode_path": Path("results", dataset),
            **flags,
        },
    )
    check_predictions_folder(job.output)
    summaries = _published_summaries(dataset, options)
    predictions = infer(job)
    if predictions is None:
        return None
    ours, theirs = [p.summary for p in predictions], _partners(predictions, summaries)
    pairs = [(a, b) for a, b in zip(ours, theirs, strict=True) if b is not None]
    systems = {OURS: ours} | ({THEIRS: [b for _, b in pairs]} if len(pairs) == len(ours) else {})
    untouched = options.references == "untouched"
    if untouched and not any(p.references for p in predictions):
        raise UserError(f"{job.test_set} has no untouched references; use --references release")
    if untouched and (lacking := sum(not p.references for p in predictions)):
        log.info(f"clusters with no untouched reference: {lacking:,}; the release's serves")
    wanted = [(untouched and tuple(p.references)) or (p.gold,) for p in predictions]
    clusters = [Cluster(p.id, (), texts) for p, texts in zip(predictions, wanted, strict=True)]
    quoted = {name: published_scores(dataset)[name] for name in (RELEASE, PAPER)}
    outputs = Outputs(clusters, list(systems.values()))
    return Reproduction(
        Comparison.of(list(systems), outputs, options, quoted, sentence_breaks="marks"),
        options.references,
        total=len(job.dataset),
        paired=len(pairs),
        identical=sum(a.split() == b.split() for a, b in pairs),
    )


def _test_folder(files: Sequence[Path]) -> Path:
    """Where the files lie among those of other splits, a folder of links to them."""
    folder = files[0].parent
    if sorted(folder.glob("[!.]*.json")) == list(files):
        return folder
    (folder / ".test").mkdir(exist_ok=True)
    for file in files:
        if not (link := folder / ".test" / file.name).is_symlink():
            link.symlink_to(file.absolute())
    return folder / ".test"


def _published_summaries(dataset: str, source: DownloadSettings) -> Published:
    """They are only compared with ours, so the scores do not wait for them."""
    try:
        candidates, gold = published.published_summaries(dataset, source)
        return Published(list(read_lines(candidates)), list(read_lines(gold)) if gold else None)
    except GraphSumError as error:
        log.info(f"going on without the published summaries: {error}")
        return Published([], None)


def _partners(predictions: Sequence[Prediction], theirs: Published) -> list[str | None]:
    """The published summary of each cluster, found by its reference: the release had no ids."""
    if theirs.references is None:
        return [*theirs.summaries, *[None] * len(predictions)][: len(predictions)]
    by_reference = defaultdict(list)
    for reference, summary in zip(theirs.references, theirs.summaries, strict=False):
        by_reference[_opening(reference)].append(summary)
    found = (by_reference[_opening(prediction.gold)] for prediction in predictions)
    return [summaries.pop(0) if summaries else None for summaries in found]


def _opening(reference: str) -> str:
    """Enough to know a reference by, even if one side has cut it."""
    return "".join(reference.split())[:300]
