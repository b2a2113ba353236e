"""A GraphSum with a setting of its own, two graphs, document ids and a second loss.

From the repository's folder, this sweeps the setting and compares the results:

    graphsum experiment examples/two_graphs.json --train A --dev B --test C --max_minutes 5
"""

import numpy as np
import paddle

import graphsum


def across_documents(paragraphs, documents):
    """The custom graph: paragraphs are related if they stand at like places in two documents."""
    places = np.array([documents[:index].count(own) for index, own in enumerate(documents)])
    return np.not_equal.outer(documents, documents) / (1 + abs(places[:, None] - places))


class TwoGraphs(graphsum.GraphSum):
    """Its encoder also learns to tell how strongly other documents echo each paragraph."""

    class Settings(graphsum.GraphSum.Settings):
        echo_weight: float = 1.0
        """Weight of the second loss."""

    def __init__(self, settings, tokenizer):
        super().__init__(settings, tokenizer)
        self.echo = paddle.nn.Linear(settings.hidden_size, 1)

    def further_losses(self, source, target, encoded):
        documents = source.documents  # [clusters, paragraphs]; -1 is padding
        apart = (documents.unsqueeze(2) != documents.unsqueeze(1)).astype("float32")
        echo = (source.graphs["similarity"] * apart).max(-1)
        errors = paddle.square(self.echo(encoded.paragraphs).squeeze(-1) - echo)
        return {"echo": self.settings.echo_weight * errors * (documents >= 0).astype("float32")}
