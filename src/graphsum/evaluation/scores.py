"""The scores of a test set: each example's statistics, their means, and a signature."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import fmean

from graphsum import __version__
from graphsum.console import log, progress_bar
from graphsum.errors import UserError
from graphsum.evaluation.rouge import METRICS, Overlap, Sentences, best_overlaps, tokenize
from graphsum.text import split_sentences

_MARK = re.compile("<q>", re.IGNORECASE)


@dataclass(frozen=True)
class Scores:
    """`examples` holds each example's overlap by metric, in input order."""

    examples: Sequence[Mapping[str, Overlap]]
    signature: str

    def f1(self, metric: str) -> list[float]:
        """Each example's F1, from 0 to 100."""
        return [100 * example[metric].f1 for example in self.examples]

    def as_dict(self) -> dict[str, float | int | str]:
        means = {metric: fmean(self.f1(metric)) for metric in METRICS}
        return {**means, "count": len(self.examples), "signature": self.signature}

    def __str__(self) -> str:
        means = [f"{metric:<11}{fmean(self.f1(metric)):.2f}" for metric in METRICS]
        return "\n".join(
            [*means, f"count      {len(self.examples)}", f"signature  {self.signature}"]
        )


def score(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> Scores:
    """ROUGE of each candidate against its own list of one or more references."""
    _check_pairing(candidates, references)
    _note_unscorable("candidates", candidates)
    _note_unscorable("references", list(chain(*references)))
    candidates_marked = any(map(_MARK.search, candidates))
    references_marked = any(map(_MARK.search, chain(*references)))

    with progress_bar() as bar:
        pairs = zip(candidates, references, strict=True)
        examples = [
            best_overlaps(
                _sentences(candidate, candidates_marked),
                [_sentences(text, references_marked) for text in texts],
            )
            for candidate, texts in bar.track(pairs, len(candidates), description="Scoring")
        ]
    return Scores(examples, _signature(references, candidates_marked, references_marked))


def _sentences(text: str, marked: bool) -> Sentences:
    """Marks and line breaks are the writer's own splitting; only without them is it guessed."""
    sentences = _MARK.sub("\n", text).strip().split("\n")
    if not marked and len(sentences) == 1:
        sentences = list(split_sentences(sentences[0]))
    return [tokenize(sentence) for sentence in sentences]


def _signature(references: Sequence[Sequence[str]], *marked: bool) -> str:
    fewest, most = min(map(len, references)), max(map(len, references))
    count = str(most) if fewest == most else f"{fewest}-{most}"
    splitting = ",".join("q" if side else "auto" for side in marked)
    return f"scorer:python|tokens:a-z0-9|stem:porter|split:{splitting}|refs:{count}|v:{__version__}"


def _check_pairing(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> None:
    if len(candidates) != len(references):
        raise UserError(
            f"{len(candidates)} candidates cannot be paired with references for "
            f"{len(references)} examples; give one candidate an example, even if it is empty"
        )
    if not candidates:
        raise UserError("there are no summaries to score")
    for number, texts in enumerate(references, start=1):
        if isinstance(texts, str) or not texts:
            raise UserError(f"example {number} needs a list of one or more references")


def _note_unscorable(side: str, texts: Sequence[str]) -> None:
    texts = [_MARK.sub("", text).strip() for text in texts]
    if empty := texts.count(""):
        log.warning(f"{empty} of {len(texts)} {side} are empty; they score 0 and are counted")
    if foreign := sum(map(_is_other_script, texts)):
        log.warning(
            f"{foreign} of {len(texts)} {side} are mostly in letters other than a-z, "
            "which this ROUGE ignores; their scores mean little"
        )


def _is_other_script(text: str) -> bool:
    if text.isascii():
        return False
    letters = list(filter(str.isalpha, text))
    return 2 * sum(map(str.isascii, letters)) < len(letters)
