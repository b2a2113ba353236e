"""Tiny random models, in folders as Transformers saves them."""

import json
from functools import cache

import numpy as np
import pytest
import safetensors.numpy
import tokenizers

from graphsum import read_corpus
from graphsum.commands import main
from tests.stand_in_verifier import stand_in_verifier  # noqa: F401

WIDTH, INNER, IDS, POSITIONS = 12, 20, 400, 48


def layer(name, outputs, inputs=None):
    return {
        f"{name}.weight": (outputs, inputs) if inputs else (outputs,),
        f"{name}.bias": (outputs,),
    }


def roberta_shapes():
    shapes = layer("embeddings.LayerNorm", WIDTH) | layer("pooler.dense", WIDTH, WIDTH)
    for table, rows in {"word": IDS, "position": POSITIONS, "token_type": 2}.items():
        shapes[f"embeddings.{table}_embeddings.weight"] = (rows, WIDTH)
    for own in ("encoder.layer.0", "encoder.layer.1"):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            shapes |= layer(f"{own}.attention.{part}", WIDTH, WIDTH)
        shapes |= layer(f"{own}.attention.output.LayerNorm", WIDTH)
        shapes |= layer(f"{own}.intermediate.dense", INNER, WIDTH)
        shapes |= layer(f"{own}.output.dense", WIDTH, INNER)
        shapes |= layer(f"{own}.output.LayerNorm", WIDTH)
    return {f"roberta.{name}": shape for name, shape in shapes.items()}


def bart_shapes():
    shapes = {"shared.weight": (IDS, WIDTH)}
    for stack, attentions in {"encoder": ["self"], "decoder": ["self", "encoder"]}.items():
        shapes[f"{stack}.embed_positions.weight"] = (POSITIONS + 2, WIDTH)
        shapes |= layer(f"{stack}.layernorm_embedding", WIDTH)
        for own in (f"{stack}.layers.0", f"{stack}.layers.1"):
            for kind in attentions:
                shapes |= layer(f"{own}.{kind}_attn_layer_norm", WIDTH)
                for part in ("q", "k", "v", "out"):
                    shapes |= layer(f"{own}.{kind}_attn.{part}_proj", WIDTH, WIDTH)
            shapes |= layer(f"{own}.fc1", INNER, WIDTH) | layer(f"{own}.fc2", WIDTH, INNER)
            shapes |= layer(f"{own}.final_layer_norm", WIDTH)
    return shapes


@pytest.fixture(scope="session")
def saved_model(newsroom, tmp_path_factory):
    pieces = tokenizers.ByteLevelBPETokenizer()
    texts = [text for own in read_corpus(newsroom / "train.jsonl") for text in own.documents]
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    pieces.train_from_iterator(texts, IDS, special_tokens=special, show_progress=False)

    @cache
    def make(kind):
        folder, random = tmp_path_factory.mktemp(kind), np.random.default_rng(0)
        pieces.save(str(folder / "tokenizer.json"))
        config = {
            "model_type": kind,
            "vocab_size": IDS,
            "hidden_size": WIDTH,
            "intermediate_size": INNER,
            "num_attention_heads": 3,
            "num_hidden_layers": 2,
            "decoder_layers": 2 * (kind == "bart"),
            "max_position_embeddings": POSITIONS,
        }
        (folder / "config.json").write_text(json.dumps(config))
        shapes = bart_shapes() if kind == "bart" else roberta_shapes()
        tensors = {name: random.normal(0, 0.5, shape).astype("f") for name, shape in shapes.items()}
        safetensors.numpy.save_file(tensors, folder / "model.safetensors")
        return folder

    return make


@pytest.fixture(scope="session")
def fine_tuning(saved_model, newsroom, tiny, tmp_path_factory):
    """The flags that train from a tiny "roberta" or "bart" into `folder`."""
    shards = tmp_path_factory.mktemp("pretrained") / "shards"
    words = ["preprocess", newsroom / "train.jsonl", "--output", shards, "--n_cpus", 1]
    assert main(list(map(str, [*words, "--encoder", saved_model("bart")]))) == 0

    def flags(kind, folder, **changes):
        own = {
            "model_name": "graphsum-bart" if kind == "bart" else "graphsum",
            "encoder": saved_model(kind),
            "train_set": shards,
            "test_set": shards,
            "pretrained_warmup_steps": 0,
        }
        return tiny(folder, **own | changes)

    return flags
