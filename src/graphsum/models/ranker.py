"""The paragraph ranker of Liu and Lapata 2019, which predicts a paragraph's ROUGE-2 recall."""

from collections.abc import Sequence

import numpy as np
import paddle
from paddle import Tensor, nn

from graphsum.kernels.layout import padding_bias
from graphsum.models.layers import Linear
from graphsum.models.recurrent import Lstm

LONGEST = 100  # ids that are read of a title or a paragraph


class Ranker(nn.Layer):
    def __init__(self, ids: int, width: int) -> None:
        super().__init__()
        self.words = nn.Embedding(ids, width)
        self.title_lstm, self.paragraph_lstm = Lstm(width, width), Lstm(width, width)
        self.mix = Linear(3 * width, width)
        self.score = Linear(width, 1)

    def forward(self, title: Sequence[int], paragraphs: Sequence[Sequence[int]]) -> Tensor:
        """A logit for each paragraph. Neither the title nor a paragraph may be empty."""
        words, padding = self._embedded([title])
        topic = (self.title_lstm(words)[0] + padding).max(1, keepdim=True)
        words, padding = self._embedded(paragraphs)
        states = [self.paragraph_lstm(words)[0], words, topic.expand(words.shape)]
        pooled = (paddle.tanh(self.mix(paddle.concat(states, -1))) + padding).max(1)
        return self.score(pooled).flatten()

    def _embedded(self, texts: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        lengths = np.array([min(len(ids), LONGEST) for ids in texts])
        grid = np.zeros((len(texts), lengths.max()), np.int64)
        for row, ids in zip(grid, texts, strict=True):
            row[: len(ids)] = ids[:LONGEST]
        padding = padding_bias(paddle.to_tensor(lengths), grid.shape[1]).unsqueeze(-1)
        return self.words(paddle.to_tensor(grid)), padding
