"""Hugging Face's BERT, RoBERTa and BART checkpoints, under the names of our layers."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from graphsum.checkpoints.base import Shapes, checked
from graphsum.data.batching import Array
from graphsum.errors import UserError
from graphsum.settings.pretrained import Family

_RESTORE = "download it again, or choose another model"

# Applied in order to one of our names.
_BERT = (
    (r"^.*\.pretrained\.", ""),
    (r"^words\.", "embeddings.word_embeddings."),
    (r"^types\.", "embeddings.token_type_embeddings."),
    (r"^places\.table", "embeddings.position_embeddings"),
    (r"^places\.norm", "embeddings.LayerNorm"),
    (r"^layers\.", "encoder.layer."),
    (r"attention\.(query|key|value)", r"attention.self.\1"),
    (r"attention\.output", "attention.output.dense"),
    (r"attention\.norm", "attention.output.LayerNorm"),
    (r"feed_forward\.expand", "intermediate.dense"),
    (r"feed_forward\.contract", "output.dense"),
    (r"feed_forward\.norm", "output.LayerNorm"),
)
_BART = (
    (r"^words\.weight", "shared.weight"),
    (r"^words\.output_bias", "final_logits_bias"),
    (r"places\.table", "embed_positions"),
    (r"places\.norm", "layernorm_embedding"),
    (r"\.attention\.", ".self_attn."),
    (r"\.source_attention\.", ".encoder_attn."),
    (r"attn\.norm", "attn_layer_norm"),
    (r"attn\.([qkv])\w+", r"attn.\1_proj"),
    (r"attn\.output", "attn.out_proj"),
    (r"feed_forward\.expand", "fc1"),
    (r"feed_forward\.contract", "fc2"),
    (r"feed_forward\.norm", "final_layer_norm"),
)
# Applied to a file's names, which vary with the age and the head of the model that was saved.
_SPELLINGS = (
    (r"^(model|bert|roberta)\.", ""),
    (r"\.gamma$", ".weight"),
    (r"\.beta$", ".bias"),
    (r"^(en|de)coder\.embed_tokens", "shared"),
)
_HEADS = re.compile(r"(lm_head|cls|pooler|classifier|classification_head)\.|.*\.position_ids$")
_OPTIONAL = "final_logits_bias"  # zero, and so often left out


def pretrained_weights(path: Path, family: Family, shapes: Shapes) -> Iterator[tuple[str, Array]]:
    """Exactly the tensors of `shapes`, one at a time, so that the file is never all in memory."""
    rules = _BART if family.has_decoder else _BERT
    wanted = {name: _rewritten(name, rules) for name in shapes}
    try:
        with safe_open(path, "np") as file:
            stored = {_rewritten(key, _SPELLINGS): key for key in file.keys()}  # noqa: SIM118
        if missing := sorted({*wanted.values()} - {*stored, _OPTIONAL}):
            raise UserError(f"{path} lacks the tensor {missing[0]}; {_RESTORE}")
        if extra := sorted(key for key in stored.keys() - wanted.values() if not _HEADS.match(key)):
            raise UserError(f"{path} has a tensor {extra[0]} that the model lacks; {_RESTORE}")
        for name, key in wanted.items():
            tensor = _read(path, stored[key]) if key in stored else np.zeros(shapes[name], "f")
            if key == _OPTIONAL:
                tensor = tensor.ravel()
            elif ".layers." in name:  # PyTorch keeps a linear map as [outputs, inputs]
                tensor = np.ascontiguousarray(tensor.T)
            yield name, checked(tensor, shapes[name], f"{key} in {path}")
    except (OSError, SafetensorError, TypeError) as error:  # NumPy has no bfloat16
        raise UserError(f"{path} is cut, damaged or in bfloat16 ({error}); {_RESTORE}") from None


def _read(path: Path, key: str) -> Array:
    with safe_open(path, "np") as file:
        return np.asarray(file.get_tensor(key), np.float32)


def _rewritten(name: str, rules: tuple[tuple[str, str], ...]) -> str:
    for pattern, replacement in rules:
        name = re.sub(pattern, replacement, name)
    return name
