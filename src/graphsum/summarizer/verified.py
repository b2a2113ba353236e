"""Summaries whose sentences have been checked against their documents."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from graphsum.corpus import Cluster
from graphsum.evaluation.evidence import SourceIndex
from graphsum.evaluation.support import Verifier, claims_of
from graphsum.extractive import cluster_sentences
from graphsum.summarizer.summary import (
    Sentence,
    Summary,
    VerifiedSentence,
    documents_of,
    sources_of,
)
from graphsum.text.paragraphs import split_paragraphs


def with_support(summary: Summary, verifier: Verifier, cluster: Cluster) -> Summary:
    """One of ours. Its sentences keep the evidence that its model gave."""
    return replace(summary, sentences=tuple(_judged(summary.sentences, cluster, verifier)))


def verified_summary(text: str, cluster: Cluster, verifier: Verifier) -> Summary:
    """Of any system's text."""
    sentences = _judged([Sentence(claim, ()) for claim in claims_of(text)], cluster, verifier)
    paragraphs = list(map(split_paragraphs, cluster.documents))
    return Summary(cluster.id, tuple(sentences), documents_of(cluster, paragraphs))


def _judged(
    sentences: Sequence[Sentence], cluster: Cluster, verifier: Verifier
) -> Iterator[VerifiedSentence]:
    claims = [sentence.statement for sentence in sentences]
    verdicts = verifier.judge(claims, SourceIndex(cluster_sentences(cluster)))
    for sentence, (support, evidence) in zip(sentences, verdicts, strict=True):
        yield VerifiedSentence(
            sentence.text,
            sentence.sources or sources_of(evidence.sentences),
            round(support, 4),
            tuple(dict.fromkeys(text.strip() for _, text in evidence.lacked)),
            as_of=sentence.as_of,
            label=sentence.label,
        )
