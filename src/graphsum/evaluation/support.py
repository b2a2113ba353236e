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
from graphsum.extractive import Passage, cluster_sentences
from graphsum.models.start import start_paddle
from graphsum.runtime.paddle_state import paddle_lock
from graphsum.settings.run import Arithmetic
from graphsum.settings.scoring import LEAST_SUPPORT
from graphsum.text.sentences import split_sentences

MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
# A number, name or quotation that no source has must fall under LEAST_SUPPORT.
UNSOURCED = 0.45
# Probabilities of the model, chosen on model-written tuning sets and on validation news.
SURE = 0.97  # counts as even odds, since the model is too sure of a claim that is nearly right
SAME, CONFLICT = 0.5, 0.8  # needed in both directions

Relation = Literal["same", "contradicts", ""]


class Verdict(NamedTuple):
    support: float
    evidence: Evidence


class Verifier:
    model, prefers_int8 = MODEL, True

    @paddle_lock()
    def __init__(self, hardware: Arithmetic | None = None) -> None:
        self._hardware = hardware = hardware or Arithmetic()
        self._gpu = start_paddle(hardware.use_cuda, hardware.threads)
        from graphsum import kernels
        from graphsum.evaluation.entailment import Entailment

        usual = "int8" if self.prefers_int8 and kernels.is_fused() else "float32"
        self.compute_type = hardware.compute_type or usual
        self._entailment = Entailment(self.model, int8=self.compute_type == "int8")

    def judge(self, claims: Sequence[str], sources: SourceIndex) -> list[Verdict]:
        """The model reads each claim's evidence, and then what later documents say of it."""
        found = list(map(sources.evidence, claims))
        readings = [  # the claim's number, a premise, and the later sentence that it is built on
            (number, sources.premise(claim, update.document if update else None), update)
            for number, (claim, evidence) in enumerate(zip(claims, found, strict=True))
            for update in _to_read(claim, evidence, sources)
        ]
        chances = self._chances([(premise, claims[number]) for number, premise, _ in readings])
        supports = [float(evidence.is_copy) for evidence in found]
        for (number, _, update), (entailed, contradicted) in zip(readings, chances, strict=True):
            # A reading that takes neither side leaves the support as it was.
            supports[number] = float(entailed + (1 - entailed - contradicted) * supports[number])
            if update and max(entailed, contradicted) > LEAST_SUPPORT:
                found[number] = found[number].led_by(update)
        return [
            Verdict(support * UNSOURCED if evidence.lacked else support, evidence)
            for support, evidence in zip(supports, found, strict=True)
        ]

    def relations(self, pairs: Sequence[tuple[str, str]]) -> list[Relation]:
        """Whether each two sentences say the same or contradict each other, asked both ways."""
        chances = np.exp(self._log_probs(pairs))
        # Only those that hold one way are asked the other way.
        related = np.flatnonzero((chances > (SAME, CONFLICT)).any(1)).tolist()
        back = np.exp(self._log_probs([(pairs[i][1], pairs[i][0]) for i in related]))
        chances[related] = np.minimum(chances[related], back)
        return [
            "contradicts" if contradicted > CONFLICT else "same" if entailed > SAME else ""
            for entailed, contradicted in chances
        ]

    def entailment(self, premise: str, claim: str) -> float:
        return math.exp(self._log_probs([(premise, claim)])[0, 0])

    def _chances(self, pairs: Sequence[tuple[str, str]]) -> Array:
        """Of entailment and of contradiction, with the odds lowered as `SURE` says."""
        stated = np.exp(self._log_probs(pairs).astype(float))
        return stated / (stated + (1 - stated) * SURE / (1 - SURE))

    @paddle_lock()
    def _log_probs(self, pairs: Sequence[tuple[str, str]]) -> Array:
        start_paddle(self._hardware.use_cuda, self._hardware.threads, self._gpu)
        return self._entailment(pairs)


def _to_read(claim: str, evidence: Evidence, sources: SourceIndex) -> list[Passage | None]:
    """None stands for all the sources, which a copy need not be checked against."""
    if not evidence.sentences:
        return []
    updates = sources.updates(claim, evidence.sentences[0][0])
    return [*updates] if evidence.is_copy else [None, *updates]


class Version1Verifier(Verifier):
    """What `min_support` and `min_entailment` mean in a checkpoint of `rules_version` 1."""

    model, prefers_int8 = "cross-encoder/nli-MiniLM2-L6-H768", False
    WEIGHTS = (-0.78, 0.3, -0.6, 0.97)  # of a logistic regression, as released

    def judge(self, claims: Sequence[str], sources: SourceIndex) -> list[Verdict]:
        found = list(map(sources.evidence, claims))
        return list(map(Verdict, map(self._support, claims, found), found))

    def _support(self, claim: str, evidence: Evidence) -> float:
        if evidence.is_copy or not evidence.sentences:
            return float(evidence.is_copy)
        premises = [passage.text for passage, _ in evidence.sentences]
        if len(premises) > 1 and evidence.shared_pairs < 1:  # it may join two sentences
            premises.append(" ".join(premises[:2]))
        entailed, contradicted = self._log_probs([(premise, claim) for premise in premises]).T
        margin = (entailed - contradicted).max()
        features = np.array([1, margin, np.log1p(evidence.absent_words), evidence.shared_pairs])
        chance = 1 / (1 + math.exp(-(features @ self.WEIGHTS)))
        return chance * UNSOURCED if evidence.lacked else chance


class Support:
    """As a metric: the percentage of a summary's sentences that are not doubtful."""

    name = "support"

    def __init__(self, verifier: Verifier) -> None:
        self._verifier = verifier
        self.signature = f"support:{MODEL}|{verifier.compute_type}|sure:{SURE}|over:{LEAST_SUPPORT}"

    def __call__(self, summary: str, cluster: Cluster) -> float:
        index = SourceIndex(cluster_sentences(cluster))
        verdicts = self._verifier.judge(claims_of(summary), index)
        return 100 * fmean([verdict.support >= LEAST_SUPPORT for verdict in verdicts] or [0])


def claims_of(summary: str) -> list[str]:
    """Its sentences, by its own marks if it has any."""
    marked = summary_sentences(summary, any_marked([summary]))
    return [sentence for text in marked for sentence in split_sentences(text)]
