"""How far the sources bear out a sentence, from 0 to 1."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from graphsum.corpus import Cluster
from graphsum.data.batching import Array
from graphsum.evaluation.evidence import Evidence, SourceIndex
from graphsum.evaluation.splitting import any_marked, summary_sentences
from graphsum.extractive import sentences_of
from graphsum.models.start import start_paddle
from graphsum.runtime.paddle_state import paddle_lock
from graphsum.settings.run import Arithmetic
from graphsum.settings.scoring import LEAST_SUPPORT
from graphsum.text.paragraphs import split_paragraphs
from graphsum.text.sentences import split_sentences

MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
# Of `features`: a logistic regression on the even rows of QAGS, by `benchmarks/support.py --fit`.
WEIGHTS = (-0.78, 0.3, -0.6, 0.97)
# Set, not fitted: a number, name or quotation that no source has must fall under LEAST_SUPPORT.
UNSOURCED = 0.45

Relation = Literal["same", "contradicts", ""]


class Verdict(NamedTuple):
    support: float
    evidence: Evidence


class Verifier:
    @paddle_lock()
    def __init__(self, hardware: Arithmetic | None = None) -> None:
        self._hardware = hardware = hardware or Arithmetic()
        self._gpu = start_paddle(hardware.use_cuda, hardware.threads)
        from graphsum.evaluation.entailment import Entailment

        self._entailment = Entailment(MODEL, int8=hardware.compute_type == "int8")

    def judge(self, claims: Sequence[str], sources: SourceIndex) -> list[Verdict]:
        found = list(map(sources.evidence, claims))
        return list(map(Verdict, map(self._support, claims, found), found))

    def relations(self, pairs: Sequence[tuple[str, str]]) -> list[Relation]:
        """Whether each two sentences say the same or contradict each other, asked both ways."""
        forth, back = self._log_probs(pairs), self._log_probs([(b, a) for a, b in pairs])
        return [
            "contradicts" if contradicted > 0.9 else "same" if entailed > 0.5 else ""
            for entailed, contradicted in np.exp(np.minimum(forth, back))
        ]

    def entailment(self, premise: str, claim: str) -> float:
        return math.exp(self._log_probs([(premise, claim)])[0, 0])

    def features(self, claim: str, evidence: Evidence) -> Array:
        premises = [passage.text for passage, _ in evidence.sentences]
        if len(premises) > 1 and evidence.shared_pairs < 1:  # it may join two sentences
            premises.append(" ".join(premises[:2]))
        entailed, contradicted = self._log_probs([(premise, claim) for premise in premises]).T
        margin = (entailed - contradicted).max()
        return np.array([1, margin, np.log1p(evidence.absent_words), evidence.shared_pairs])

    @paddle_lock()
    def _log_probs(self, pairs: Sequence[tuple[str, str]]) -> Array:
        start_paddle(self._hardware.use_cuda, self._hardware.threads, self._gpu)
        return self._entailment(pairs)

    def _support(self, claim: str, evidence: Evidence) -> float:
        if evidence.is_copy or not evidence.sentences:
            return float(evidence.is_copy)
        chance = 1 / (1 + math.exp(-(self.features(claim, evidence) @ WEIGHTS)))
        return chance * UNSOURCED if evidence.lacked else chance


class Support:
    """As a metric: the percentage of a summary's sentences that are not doubtful."""

    name, signature = "support", f"support:{MODEL}|over:{LEAST_SUPPORT}"

    def __init__(self, verifier: Verifier) -> None:
        self._verifier = verifier

    def __call__(self, summary: str, cluster: Cluster) -> float:
        index = SourceIndex(sentences_of(list(map(split_paragraphs, cluster.documents))))
        verdicts = self._verifier.judge(claims_of(summary), index)
        return 100 * fmean([verdict.support >= LEAST_SUPPORT for verdict in verdicts] or [0])


def claims_of(summary: str) -> list[str]:
    """Its sentences, by its own marks if it has any."""
    marked = summary_sentences(summary, any_marked([summary]))
    return [sentence for text in marked for sentence in split_sentences(text)]
