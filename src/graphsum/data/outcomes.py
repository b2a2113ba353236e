"""What became of each row of a corpus."""

from collections import defaultdict
from collections.abc import Iterable

from graphsum.corpus import Cluster
from graphsum.data.example import Example
from graphsum.data.manifest import OutcomeRows
from graphsum.settings.data import ParagraphSettings
from graphsum.text.spacing import spaced_words


def outcomes_of(cluster: Cluster, example: Example, settings: ParagraphSettings) -> list[str]:
    """One of `whole`, `shortened` and `empty`, then any remarks."""
    if not example.paragraphs:
        outcomes = ["empty"]
    elif _characters(example.texts) < _characters(cluster.documents) or _is_cut(example, settings):
        outcomes = ["shortened"]
    else:
        outcomes = ["whole"]
    if cluster.oversize:
        outcomes.append("oversize")
    if not all(map(str.strip, cluster.documents)):
        outcomes.append("with_empty_document")
    if not cluster.references:
        outcomes.append("without_reference")
    return outcomes


def _characters(texts: Iterable[str]) -> int:
    """Not counting white space. The only printable kind is the plain space, which is quick."""
    return sum(
        len(text) - text.count(" ") if text.isprintable() else len("".join(text.split()))
        for text in texts
    )


def _is_cut(example: Example, settings: ParagraphSettings) -> bool:
    return settings.paragraph_rule == "release" and any(
        len(ids) > settings.max_para_len or len(spaced_words(text)) > settings.max_src_ntokens
        for ids, text in zip(example.paragraphs, example.texts, strict=True)
    )


class OutcomeLog:
    """The rows of each outcome, as runs of consecutive positions."""

    def __init__(self) -> None:
        self._runs: defaultdict[str, list[range]] = defaultdict(list)

    def add(self, row: int, outcomes: Iterable[str]) -> None:
        for outcome in outcomes:
            runs = self._runs[outcome]
            start = runs.pop().start if runs and runs[-1].stop == row else row
            runs.append(range(start, row + 1))

    def outcomes(self) -> dict[str, OutcomeRows]:
        return {
            name: OutcomeRows(
                count=sum(map(len, runs)),
                rows=",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs),
            )
            for name, runs in self._runs.items()
        }
