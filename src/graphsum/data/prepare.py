"""A cluster to an example: the one path for training and for summarizing."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from graphsum.corpus import Cluster
from graphsum.data.example import Example
from graphsum.data.paragraphs import split_document
from graphsum.extractive import lead
from graphsum.graphs import build_graph
from graphsum.settings.data import ParagraphSettings
from graphsum.text import Tokenizer


def make_example(
    cluster: Cluster, tokenizer: Tokenizer, settings: ParagraphSettings, graphs: Sequence[str]
) -> Example:
    """Split the documents, share the paragraph budget among them, and build the `graphs`."""
    budget = settings.max_nsents or settings.max_para_num
    documents = [
        list(islice(split_document(document, tokenizer, settings), budget))
        for document in cluster.documents
    ]
    kept = lead(documents, budget)
    texts = [paragraph.text for document in kept for paragraph in document]
    target = tokenizer.encode_summary(cluster.references[0]) if cluster.references else []
    return Example(
        id=cluster.id,
        paragraphs=[np.array(p.ids, np.int32) for document in kept for p in document],
        graphs={kind: build_graph(texts, kind, num_topics=settings.num_topics) for kind in graphs},
        target=np.array(target, np.int32),
        texts=texts,
        documents=[number for number, document in enumerate(kept) for _ in document],
        references=cluster.references,
    )
