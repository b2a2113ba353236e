"""Summaries whose sentences have been checked against their documents."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from graphsum.corpus import Cluster
from graphsum.evaluation.evidence import SourceIndex
from graphsum.evaluation.support import Verifier, claims_of
from graphsum.extractive import sentences_of
from graphsum.summarizer.summary import Summary, VerifiedSentence, documents_of, sources_of
from graphsum.text.paragraphs import split_paragraphs


def with_support(summary: Summary, verifier: Verifier) -> Summary:
    """One of ours. Its sentences keep the evidence that its model gave."""
    judged = _judged([sentence.text for sentence in summary.sentences], summary, verifier)
    pairs = zip(judged, summary.sentences, strict=True)
    return replace(
        summary, sentences=tuple(replace(new, sources=old.sources) for new, old in pairs)
    )


def verified_summary(text: str, cluster: Cluster, verifier: Verifier) -> Summary:
    """Of any system's text."""
    paragraphs = list(map(split_paragraphs, cluster.documents))
    blank = Summary(cluster.id, (), documents_of(cluster, paragraphs))
    return replace(blank, sentences=tuple(_judged(claims_of(text), blank, verifier)))


def _judged(
    claims: Sequence[str], about: Summary, verifier: Verifier
) -> Iterator[VerifiedSentence]:
    index = SourceIndex(sentences_of([document.paragraphs for document in about.documents]))
    for claim, (support, evidence) in zip(claims, verifier.judge(claims, index), strict=True):
        unsourced = tuple(dict.fromkeys(text.strip() for _, text in evidence.lacked))
        yield VerifiedSentence(claim, sources_of(evidence.sentences), round(support, 4), unsourced)
