"""Text to an example: the one path for training and for summarizing."""

from collections.abc import Callable, Sequence
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray

from graphsum.corpus import Cluster
from graphsum.corpus.cluster import errors_of
from graphsum.data.example import Example
from graphsum.data.grounding import grounded
from graphsum.data.paragraphs import Paragraph, document_lines, split_lines
from graphsum.extractive import Passage, central_passages, lead, like_query
from graphsum.extractive.salience import chosen_salience
from graphsum.graphs import build_graph
from graphsum.runtime.errors import UserError
from graphsum.settings.data import ParagraphSettings
from graphsum.text import Tokenizer
from graphsum.text.entities import Marking

DocumentParagraph = tuple[int, Paragraph]  # its document's number, and the paragraph
# From a title's ids, the paragraphs and how many to keep: their indices, in the order to read them.
ParagraphRanker = Callable[[Sequence[int], Sequence[DocumentParagraph], int], list[int]]


def make_example(
    cluster: Cluster,
    tokenizer: Tokenizer,
    settings: ParagraphSettings,
    graphs: Sequence[str],
    query: str = "",
    ranker: ParagraphRanker | None = None,
) -> Example:
    """Split the documents, choose the paragraphs that fit the budget, and build the `graphs`."""
    lines = [document_lines(document, settings) for document in cluster.documents]
    if settings.entity_markers:
        tokenizer = Marking(tokenizer, [line for document in lines for line in document])
    with errors_of(cluster):
        kept = _select_paragraphs(lines, tokenizer, settings, query or cluster.title, query, ranker)
        matrices = {kind: _graph(kind, kept, lines, cluster, settings) for kind in graphs}
    texts, references = [paragraph.text for _, paragraph in kept], cluster.references[:1]
    if settings.ground_references:
        references = tuple(grounded(reference, texts) for reference in references)
    target = tokenizer.encode_summary(references[0]) if references else []
    return Example(
        id=cluster.id,
        paragraphs=[np.array(paragraph.ids, np.int32) for _, paragraph in kept],
        graphs=matrices,
        target=np.array(target, np.int32),
        texts=texts,
        documents=[document for document, _ in kept],
        references=cluster.references,
        lines=[paragraph.line for _, paragraph in kept],
    )


def excerpt_example(excerpt: Sequence[Passage], tokenizer: Tokenizer, graph_type: str) -> Example:
    """Of sentences that are already chosen. Each is a paragraph, related only to itself."""
    return Example(
        id="",
        paragraphs=[np.array(tokenizer.encode(sentence.text), np.int32) for sentence in excerpt],
        graphs=dict.fromkeys(graph_type.split(","), np.eye(len(excerpt), dtype=np.float32)),
        texts=[sentence.text for sentence in excerpt],
        documents=[sentence.document for sentence in excerpt],
    )


def passages_of(example: Example, tokenizer: Tokenizer, max_para_num: int) -> list[Passage]:
    """The paragraphs that a model reads, by document. Each is numbered by its place in the example.

    The release's data may lack the texts, and never says where a document ends.
    """
    texts = example.texts or list(map(tokenizer.decode, example.paragraphs))
    documents = example.documents or [0] * len(texts)
    read = sorted(zip(documents[:max_para_num], count(), texts))
    return [Passage(text, document, place) for document, place, text in read]


def title_ids(title: str, tokenizer: Tokenizer) -> list[int]:
    """Never empty, so that the ranker also serves clusters without a title."""
    return [tokenizer.start_id, *tokenizer.encode(title)]


def _select_paragraphs(
    lines: Sequence[Sequence[str]],
    tokenizer: Tokenizer,
    settings: ParagraphSettings,
    title: str,
    query: str,
    ranker: ParagraphRanker | None,
) -> list[DocumentParagraph]:
    budget, choice = settings.max_nsents or settings.max_para_num, settings.paragraph_choice
    most = budget if choice == "lead" else None
    documents = [list(islice(split_lines(texts, tokenizer, settings), most)) for texts in lines]
    kept = lead(documents, budget) if choice == "lead" else documents
    candidates = [
        (number, paragraph) for number, document in enumerate(kept) for paragraph in document
    ]
    passages = [Passage(paragraph.text, number, paragraph.line) for number, paragraph in candidates]
    if choice == "title" and candidates:
        if not title:
            raise UserError("paragraph_choice title needs a title column, or --query")
        return [candidates[index] for index in like_query(passages, budget, title)]
    if choice == "learned":
        if ranker is None:
            raise UserError("paragraph_choice learned needs --ranker, from `graphsum ranker`")
        best = ranker(title_ids(title, tokenizer), candidates, budget)
        return [candidates[index] for index in best]
    if choice == "salience":
        model = chosen_salience(settings, "paragraph_choice salience")
        return [candidates[index] for index in model.best_passages(passages, budget)]
    if len(candidates) > budget:
        return [candidates[index] for index in central_passages(passages, budget, query)]
    return candidates


def _graph(
    kind: str,
    kept: Sequence[DocumentParagraph],
    lines: Sequence[Sequence[str]],
    cluster: Cluster,
    settings: ParagraphSettings,
) -> NDArray[np.float32]:
    texts, documents = [paragraph.text for _, paragraph in kept], [number for number, _ in kept]
    if kind != "custom":
        return build_graph(texts, kind, documents=documents, num_topics=settings.num_topics)
    if callable(cluster.graph):
        return build_graph(texts, cluster.graph, documents=documents)
    # A matrix covers the paragraphs as the user wrote them; each piece of one takes its row.
    starts = np.cumsum([0, *map(len, lines)])
    rows = np.array([starts[number] + paragraph.line for number, paragraph in kept], int)
    graph = build_graph([line for document in lines for line in document], cluster.graph)
    return graph[np.ix_(rows, rows)]
