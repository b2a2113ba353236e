"""Hugging Face's BERT, RoBERTa, DeBERTa and BART checkpoints, under the names of our layers."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from graphsum.checkpoints.base import Shapes, check_names, checked
from graphsum.checkpoints.release_names import rewritten
from graphsum.checkpoints.tensor_files import RESTORE, read_tensor, tensor_names
from graphsum.data.batching import Array
from graphsum.settings.pretrained import Family

# Applied in order to one of our names.
_BERT = (
    (r"^.*\.pretrained\.", ""),
    (r"^words\.", "embeddings.word_embeddings."),
    (r"^types\.", "embeddings.token_type_embeddings."),
    (r"^places\.table", "embeddings.position_embeddings"),
    (r"^(places\.|word_)norm", "embeddings.LayerNorm"),
    (r"^distances\.table", "encoder.rel_embeddings"),
    (r"^distances\.norm", "encoder.LayerNorm"),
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
    (r"^(model|bert|roberta|deberta)\.", ""),
    (r"(query|key|value)_proj", r"\1"),
    (r"\.gamma$", ".weight"),
    (r"\.beta$", ".bias"),
    (r"^(en|de)coder\.embed_tokens", "shared"),
)
_HEADS = re.compile(r"(lm_head|cls|pooler|classifier|classification_head)\.|.*\.position_ids$")
_OPTIONAL = "final_logits_bias"  # zero, and so often left out


def pretrained_weights(
    files: Sequence[Path], family: Family, shapes: Shapes
) -> Iterator[tuple[str, Array]]:
    """Exactly the tensors of `shapes`, one at a time, so that no file is ever all in memory."""
    rules = _BART if family.has_decoder else _BERT
    wanted = {name: rewritten(name, rules) for name in shapes}
    stored = {
        rewritten(key, _SPELLINGS): (path, key) for path in files for key in tensor_names(path)
    }
    place = files[0].parent if files[1:] else files[0]
    needed = set(wanted.values())
    present = {key for key in stored if not _HEADS.match(key)} | (needed & {_OPTIONAL})
    check_names(present, needed, place, RESTORE)
    for name, key in wanted.items():
        tensor = read_tensor(*stored[key]) if key in stored else np.zeros(shapes[name], "f")
        if key == _OPTIONAL:
            tensor = tensor.ravel()
        elif ".layers." in name:  # PyTorch keeps a linear map as [outputs, inputs]
            tensor = _transposed(tensor)
        yield name, checked(tensor, shapes[name], f"{key} in {place}")


def _transposed(matrix: Array) -> Array:
    """A few rows at a time, which stay in the cache. NumPy's own way is several times as slow."""
    result = np.empty(matrix.shape[::-1], matrix.dtype)
    for first in range(0, len(matrix), 8):
        result[..., first : first + 8] = matrix[first : first + 8].T
    return result
