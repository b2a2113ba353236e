"""The scores of a test set: each example's, their means, and a signature."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from statistics import fmean
from typing import get_args

from graphsum.evaluation import perl
from graphsum.evaluation.rouge import METRICS, best_f1
from graphsum.evaluation.splitting import SentenceBreaks, Splitting, splitting_for, unmarked
from graphsum.evaluation.tokens import Tokens, tokens_signature
from graphsum.runtime.console import log, progress_bar
from graphsum.runtime.errors import UserError
from graphsum.runtime.parallel import parallel_map
from graphsum.text.chinese import has_han

Pair = tuple[str, Sequence[str], Tokens]  # a candidate, its references, and the words they call for
Measure = Callable[[], dict[str, float]]

SCORER_VERSION = "0.2.1"  # raise it when the same signature would give another score
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())


@dataclass(frozen=True)
class Scores:
    """`examples` holds each example's F1 by metric, from 0 to 100, in input order."""

    examples: Sequence[Mapping[str, float]]
    signature: str

    def f1(self, metric: str) -> list[float]:
        return [example[metric] for example in self.examples]

    def means(self) -> dict[str, float]:
        return {metric: fmean(self.f1(metric)) for metric in METRICS}

    def as_dict(self) -> dict[str, float | int | str]:
        return {**self.means(), "count": len(self.examples), "signature": self.signature}

    def __str__(self) -> str:
        means = [f"{metric:<11}{mean:.2f}" for metric, mean in self.means().items()]
        return "\n".join(
            [*means, f"count      {len(self.examples)}", f"signature  {self.signature}"]
        )


def score(
    candidates: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    scorer: str = "python",
    processes: int = 1,
    sentence_breaks: SentenceBreaks | None = None,
) -> Scores:
    """ROUGE of each candidate against its own list of one or more references."""
    measures = [dict[str, float]] * len(candidates)  # each measures nothing
    return score_beside(candidates, references, measures, scorer, processes, sentence_breaks)[0]


def default_breaks(scorer: str) -> SentenceBreaks:
    """The Perl script is for matching published figures, so it splits as the release did."""
    return "marks" if scorer == "perl" else "splitter"


def score_beside(
    candidates: Sequence[str],
    references: Sequence[Sequence[str]],
    measures: Sequence[Measure],
    scorer: str,
    processes: int,
    sentence_breaks: SentenceBreaks | None,
) -> tuple[Scores, list[dict[str, float]]]:
    """Also take another measure of each example, without starting the processes twice."""
    _check_pairing(candidates, references)
    if scorer not in ("python", "perl"):
        raise UserError(f"scorer cannot be {scorer!r}; choose python or perl")
    if sentence_breaks not in (None, *get_args(SentenceBreaks)):
        raise UserError(f"sentence_breaks cannot be {sentence_breaks!r}; choose splitter or marks")
    tokens = [Tokens.suiting(map(unmarked, texts)) for texts in references]
    read = tokens if scorer == "python" else [Tokens.ENGLISH] * len(tokens)
    _note_unscorable("candidates", [[text] for text in candidates], read)
    _note_unscorable("references", references, read)
    splitting = splitting_for(sentence_breaks or default_breaks(scorer), candidates, references)
    pairs = zip(candidates, references, tokens, strict=True)

    found: Iterable[tuple[Mapping[str, float], dict[str, float]]]
    if scorer == "perl":
        rouges = perl.score_all(map(partial(_split, splitting), pairs), processes)
        found, method = zip(rouges, (measure() for measure in measures), strict=True), perl.METHOD
    else:
        tasks = zip(pairs, measures, strict=True)
        found = parallel_map(partial(_score_and_measure, splitting), tasks, processes)
        method = f"scorer:python|tokens:{tokens_signature(tokens)}|stem:porter"
    with progress_bar() as bar:
        results = list(bar.track(found, len(candidates), description="Scoring"))
    signature = "|".join([method, *_pairing_signature(references, splitting)])
    return Scores([rouge for rouge, _ in results], signature), [other for _, other in results]


def _split(splitting: Splitting, pair: Pair) -> perl.SplitPair:
    candidate, references, _ = pair
    return splitting.candidate(candidate), list(map(splitting.reference, references))


def _score_and_measure(
    splitting: Splitting, task: tuple[Pair, Measure]
) -> tuple[dict[str, float], dict[str, float]]:
    pair, measure = task
    candidate, references = _split(splitting, pair)
    words = pair[2].stems
    scores = best_f1(list(map(words, candidate)), [list(map(words, text)) for text in references])
    return scores, measure()


def _pairing_signature(references: Sequence[Sequence[str]], splitting: Splitting) -> Iterator[str]:
    fewest, most = min(map(len, references)), max(map(len, references))
    yield f"split:{splitting.signature}"
    yield f"refs:{most}" if fewest == most else f"refs:{fewest}-{most}"
    yield f"v:{SCORER_VERSION}"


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


def _note_unscorable(
    side: str, examples: Sequence[Sequence[str]], tokens: Sequence[Tokens]
) -> None:
    texts = list(map(unmarked, chain(*examples)))
    kinds = (kind for example, kind in zip(examples, tokens, strict=True) for _ in example)
    if empty := texts.count(""):
        log.warning(f"{empty} of {len(texts)} {side} are empty; they score 0 and are counted")
    if foreign := sum(map(_is_mostly_ignored, texts, kinds)):
        log.warning(
            f"{foreign} of {len(texts)} {side} are mostly in letters other than a-z, "
            "which this ROUGE ignores; their scores mean little"
        )


def _is_mostly_ignored(text: str, tokens: Tokens) -> bool:
    if text.isascii() or tokens is Tokens.LETTERS:
        return False
    if 2 * len(text.encode("ascii", "ignore").translate(None, _NOT_LETTERS)) >= len(text):
        return False  # spares most English the count below
    reads_han = tokens is Tokens.CHINESE
    letters = list(filter(str.isalpha, text))
    read = sum(letter.isascii() or (reads_han and has_han(letter)) for letter in letters)
    return 2 * read < len(letters)
