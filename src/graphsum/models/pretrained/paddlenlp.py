"""XLNet and ERNIE, on paddlenlp's layers."""

import paddle
from paddle import Tensor, nn

from graphsum.data.batching import SourceBatch
from graphsum.errors import UserError
from graphsum.kernels.layout import unpack
from graphsum.models.pretrained.tuning import hold_still
from graphsum.settings.model import ModelSettings


class PaddleNlpEncoder(nn.Layer):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        try:
            from paddlenlp import transformers
        except ImportError:
            raise UserError(
                f"{settings.encoder} needs paddlenlp; install the extra graphsum[paddlenlp]"
            ) from None
        if settings.recompute:
            raise UserError("recompute works with BERT, RoBERTa and BART only; leave it out")
        self.is_xlnet = settings.pretrained().model_type == "xlnet"
        family = "XLNet" if self.is_xlnet else "Ernie"
        config = getattr(transformers, f"{family}Config")(**settings.encoder_config or {})
        self.network = network = getattr(transformers, f"{family}Model")(config)
        if self.is_xlnet:
            embeddings, layers = network.word_embedding, list(network.layer)
        else:
            embeddings, layers = network.embeddings, list(network.encoder.layers)
        if settings.frozen_layers:
            hold_still([embeddings, *layers[: settings.frozen_layers]])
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
