"""A GraphSum whose encoder has the selector's strengths, and its loss beside the likelihood."""

from paddle import nn

import graphsum
from graphsum.models.layers import Linear
from graphsum.models.selector import equations
from graphsum.models.selector.network import USUAL_LOGIT, encoder_with_strengths, word_starts


class SelectingGraphSum(graphsum.GraphSum):
    class Settings(graphsum.GraphSum.Settings):
        selection_weight: float = 10.0
        """Of the selection loss, which is about a tenth of the likelihood's."""

    def __init__(self, settings, tokenizer):
        super().__init__(settings, tokenizer)
        self.encoder = encoder_with_strengths(settings)
        self.score = Linear(settings.hidden_size, 1, nn.initializer.Constant(0.0))
        self.register_buffer("starts_word", word_starts(tokenizer), persistable=False)

    def further_losses(self, source, target, encoded):
        logits = self.score(encoded.paragraphs).squeeze(-1) + USUAL_LOGIT
        hits, bigrams = equations.overlaps(source, target, self.starts_word)
        losses = equations.selection_loss(logits, hits, bigrams) * target.weights.sum(-1)
        return {"selection": self.settings.selection_weight * losses}
