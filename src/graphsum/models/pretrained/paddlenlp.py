"""XLNet and ERNIE, on paddlenlp's layers."""

from operator import attrgetter

import paddle
from paddle import Tensor, nn

from graphsum.data.batching import SourceBatch
from graphsum.kernels.layout import unpack
from graphsum.models.contract import PretrainedEncoder
from graphsum.models.layers import LayerNorm, Linear, freeze
from graphsum.models.settings import FineTuningSettings
from graphsum.runtime.errors import UserError
from graphsum.settings.pretrained import PaddleNlpModel


class PaddleNlpEncoder(PretrainedEncoder):
    def __init__(self, settings: FineTuningSettings, parts: PaddleNlpModel) -> None:
        super().__init__()
        try:
            from paddlenlp import transformers
        except ImportError:
            raise UserError(
                f"{settings.encoder} needs paddlenlp; install the extra graphsum[paddlenlp]"
            ) from None
        if settings.recompute:
            raise UserError("recompute works with BERT, RoBERTa and BART only; leave it out")
        config_class = getattr(transformers, f"{parts.class_prefix}Config")
        model_class = getattr(transformers, f"{parts.class_prefix}Model")
        self.network = network = model_class(config_class(**settings.encoder_config or {}))
        embeddings, layers = attrgetter(parts.embeddings, parts.layers)(network)
        for layer in network.sublayers():
            if isinstance(layer, nn.LayerNorm | nn.Linear):
                layer.no_decay = (LayerNorm if isinstance(layer, nn.LayerNorm) else Linear).no_decay
        if settings.frozen_layers:
            freeze([embeddings, *list(layers)[: settings.frozen_layers]])
        # What only pretraining used gets no gradient, and fleet would wait for it.
        for name, parameter in network.named_parameters():
            if name.startswith("pooler.") or name.endswith(("mask_emb", "seg_embed", "r_s_bias")):
                parameter.stop_gradient = True

    def forward(self, source: SourceBatch[Tensor]) -> Tensor:
        grid = source.grid.flatten(0, 1)
        ids = unpack(source.tokens.unsqueeze(-1), grid).squeeze(-1)
        present = paddle.arange(grid.shape[1]) < source.lengths.reshape([-1, 1])
        states = self.network(ids, attention_mask=present.astype("float32"), return_dict=True)
        return paddle.gather(states.last_hidden_state.flatten(0, 1), source.slots)
