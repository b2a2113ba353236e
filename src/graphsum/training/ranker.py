"""Training the paragraph ranker, a cluster to an update."""

from collections.abc import Iterable, Iterator
from itertools import islice
from statistics import fmean

import paddle
import paddle.nn.functional as F

from graphsum.corpus import Cluster
from graphsum.data.paragraphs import Paragraph, document_lines, split_lines
from graphsum.data.prepare import title_ids
from graphsum.evaluation.oracle import bigram_recall
from graphsum.models.ranker import Ranker
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.settings.data import ParagraphSettings
from graphsum.text import Tokenizer

WIDTH = 256
LEARNING_RATE = 0.001
MOST_PARAGRAPHS = 200  # of one cluster
NOTE_EVERY = 500  # updates


def train_ranker(
    clusters: Iterable[Cluster], tokenizer: Tokenizer, settings: ParagraphSettings
) -> Ranker:
    paddle.seed(1)
    network, losses = Ranker(tokenizer.size, WIDTH), []
    optimizer = paddle.optimizer.Adam(LEARNING_RATE, parameters=network.parameters())
    for cluster in clusters:
        paragraphs = list(islice(_paragraphs(cluster, tokenizer, settings), MOST_PARAGRAPHS))
        if not (paragraphs and cluster.references):
            continue
        recalls = bigram_recall([paragraph.text for paragraph in paragraphs], cluster.references[0])
        logits = network(
            title_ids(cluster.title, tokenizer), [paragraph.ids for paragraph in paragraphs]
        )
        loss = F.binary_cross_entropy_with_logits(logits, paddle.to_tensor(recalls, "float32"))
        loss.backward()
        optimizer.step()
        optimizer.clear_grad()
        losses.append(float(loss))
        if len(losses) % NOTE_EVERY == 0:
            log.info(f"update {len(losses):,}  loss {fmean(losses[-NOTE_EVERY:]):.4f}")
    if not losses:
        raise UserError("no cluster has both text and a reference to train the ranker on")
    return network


def _paragraphs(
    cluster: Cluster, tokenizer: Tokenizer, settings: ParagraphSettings
) -> Iterator[Paragraph]:
    for document in cluster.documents:
        yield from split_lines(document_lines(document, settings), tokenizer, settings)
