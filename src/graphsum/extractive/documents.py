"""A cluster's sentences, each in its setting."""

from graphsum.corpus import Cluster, structure_of
from graphsum.corpus.document import Kind
from graphsum.extractive.passages import Passage
from graphsum.text import split_sentences
from graphsum.text.paragraphs import split_paragraphs


def cluster_sentences(cluster: Cluster) -> list[Passage]:
    """Those of `sentences_of`, each with its date, its block and the heading above it."""
    paragraphs = list(map(split_paragraphs, cluster.documents))
    sentences = []
    for number, document in enumerate(structure_of(cluster, paragraphs)):
        heading = ""
        for line, (text, block) in enumerate(zip(paragraphs[number], document.blocks, strict=True)):
            sentences += [
                Passage(
                    " ".join(s.split()),
                    number,
                    line,
                    date=document.date,
                    block=block,
                    heading=heading,
                )
                for s in split_sentences(text)
            ]
            heading = block.text if block.kind is Kind.HEADING else heading
    return sentences
