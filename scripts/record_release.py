"""Record what a release stores and offers, for tests/released/ to hold later releases to.

    PYTHONPATH=RELEASE/src python scripts/record_release.py tests/released/VERSION

It trains a tiny model of each system on the synthetic newsroom, through the commands alone.
"""

import dataclasses
import inspect
import json
import os
import shutil
import sys
import tarfile
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import tokenizers

import graphsum
import graphsum.evaluation
from graphsum.cli import COMMANDS, main
from graphsum.corpus.newsroom import generate_stories
from graphsum.summarizer import Document, Sentence, Source

STEPS = 150
TINY = {
    "hidden_size": 8,
    "embedding_size": 4,
    "num_attention_heads": 2,
    "max_position_embeddings": 32,
    "enc_word_layers": 1,
    "enc_graph_layers": 1,
    "dec_graph_layers": 1,
    "max_para_num": 6,
    "max_para_len": 16,
    "max_src_len": 48,
    "max_tgt_len": 24,
    "pos_win": 1.0,
    "initializer_range": 0.2,
    "hidden_dropout_prob": 0,
    "attention_probs_dropout_prob": 0,
    "batch_size": 4,
    "in_tokens": False,
    "learning_rate": 0.02,
    "warmup_steps": 0,
    "pretrained_learning_rate": 0.02,
    "pretrained_warmup_steps": 0,
    "beam_size": 3,
    "min_out_len": 8,
    "max_out_len": 16,
    "skip_steps": 1,
    "threads": 1,
}
SYSTEMS = {
    "graphsum": {"copy_mechanism": True},
    "graphsum-bart": {"encoder": "bart", "train_set": "bart-shards"},
    "flat": {"weight_sharing": False, "hidden_act": "gelu"},
    "hierarchical": {"copy_mechanism": True, "bigram_reward": 20},
    "dmca": {"dec_graph_layers": 2, "block_size": 16},
    "pointer": {"optimizer": "adagrad", "learning_rate": 0.5},
    "himap": {},
    "tan": {"optimizer": "adamax", "sentence_beam_size": 2, "bigram_reward": 5},
}


def run(command: str, *arguments: object, **flags: object) -> None:
    words = [command, *map(str, arguments), *(f"--{name}={flags[name]}" for name in flags)]
    assert main(words) == 0, words


def json_lines(path: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, path.read_text().splitlines()))


def write_random_bart(folder: Path, texts: list[str], width: int = 8, ids: int = 300) -> None:
    folder.mkdir()
    pieces = tokenizers.ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    pieces.train_from_iterator(texts, ids, special_tokens=special, show_progress=False)
    pieces.save(str(folder / "tokenizer.json"), pretty=False)
    config = {"model_type": "bart", "vocab_size": ids, "d_model": width, "encoder_ffn_dim": width}
    config |= {"encoder_attention_heads": 1, "encoder_layers": 1, "decoder_layers": 1}
    (folder / "config.json").write_text(json.dumps(config | {"max_position_embeddings": 48}))
    shapes: dict[str, tuple[int, ...]] = {"shared.weight": (ids, width)}
    for stack, attentions in {"encoder": ["self"], "decoder": ["self", "encoder"]}.items():
        shapes[f"{stack}.embed_positions.weight"] = (50, width)
        layer = f"{stack}.layers.0"
        norms = [f"{stack}.layernorm_embedding", f"{layer}.final_layer_norm"]
        norms += [f"{layer}.{kind}_attn_layer_norm" for kind in attentions]
        maps = [f"{layer}.fc1", f"{layer}.fc2"]
        maps += [f"{layer}.{kind}_attn.{x}_proj" for kind in attentions for x in [*"qkv", "out"]]
        shapes |= {f"{name}.bias": (width,) for name in norms + maps}
        shapes |= {f"{name}.weight": (width,) * (1 + (name in maps)) for name in norms + maps}
    random = np.random.default_rng(0)
    tensors = {name: random.normal(0, 0.5, shape).astype("f") for name, shape in shapes.items()}
    safetensors.numpy.save_file(tensors, folder / "model.safetensors")


def record_system(name: str) -> dict[str, Any]:
    """Leaves the checkpoint in runs/NAME, and returns what it decodes and how it trains on."""
    flags = TINY | {"model_name": name, "train_set": "shards"} | SYSTEMS[name]
    folder, shards = Path("runs", name), flags["train_set"]
    run("train", **flags, checkpoints=folder, max_steps=STEPS)
    run("infer", init_checkpoint=folder, test_set=shards, limit=4, decode_path="out", threads=1)
    resumed = shutil.copytree(folder, Path("resumed", name))
    run("train", **flags, checkpoints=resumed, max_steps=STEPS + 3)
    settings = folder / f"step_{STEPS}" / "settings.json"
    settings.write_text(settings.read_text().replace(f"{Path.cwd()}/", ""))
    decoded = json_lines(Path("out/test_final_preds.jsonl"))
    return {
        "shards": shards,
        "ids": [row["ids"] for row in decoded],
        "scores": [row["score"] for row in decoded],
        "next_losses": {x["step"]: x["loss"] for x in json_lines(resumed / "metrics.jsonl")[-3:]},
    }


def record_files(archive: Path) -> dict[str, Any]:
    clusters = [story.cluster for story in generate_stories(12, 0)]
    rows = ({"documents": c.documents, "summary": c.references[0]} for c in clusters)
    Path("corpus.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    write_random_bart(Path("bart"), [text for c in clusters for text in c.documents])
    run("vocab", "corpus.jsonl", output="vocab.model", size=120)
    run("preprocess", "corpus.jsonl", output="bart-shards", encoder="bart")
    vocabulary, graphs = {"vocab_path": "vocab.model"}, "similarity,topic,discourse"
    run("preprocess", "corpus.jsonl", output="shards", graphs=graphs, **vocabulary)
    import_module("graphsum.training.ranker").WIDTH = 8  # the file says how wide it is
    run("ranker", "corpus.jsonl", output="ranker.safetensors", **vocabulary)
    learned = {"paragraph_choice": "learned", "ranker": "ranker.safetensors", "max_para_num": 3}
    run("preprocess", "corpus.jsonl", output="ranked", **learned, **vocabulary)
    systems = {name: record_system(name) for name in SYSTEMS}
    kept = ["corpus.jsonl", "vocab.model", "ranker.safetensors", "shards", "bart-shards"]
    with tarfile.open(archive, "w:xz") as tar:
        for path in [*kept, *sorted(Path().glob("runs/*/step_*"))]:
            tar.add(path)
    ranked = import_module("graphsum.data").open_dataset(Path("ranked"))
    return {"systems": systems, "ranked": [example.texts for example in ranked][:4]}


def parameters(function: Any) -> list[list[Any]]:
    found = inspect.signature(function).parameters.values()
    return [[p.name, p.kind.name, p.default is not p.empty] for p in found]


def record_interface() -> dict[str, Any]:
    objects = {f"graphsum:{name}": getattr(graphsum, name) for name in graphsum.__all__}
    objects |= {f"graphsum.summarizer:{x.__name__}": x for x in (Document, Sentence, Source)}
    for name in graphsum.evaluation.__all__:
        objects[f"graphsum.evaluation:{name}"] = getattr(graphsum.evaluation, name)
    python: dict[str, Any] = {}
    for name, value in objects.items():
        is_error = inspect.isclass(value) and issubclass(value, Exception)
        python[name] = None if is_error else parameters(value)
        members = [key for key in vars(value) if key[0] != "_"] if inspect.isclass(value) else []
        fields = value.__dataclass_fields__ if dataclasses.is_dataclass(value) else {}
        for key in (key for key in members if key not in fields):
            member = getattr(value, key)
            python[f"{name}.{key}"] = parameters(member) if callable(member) else None
    options = {name: import_module(f"graphsum.cli.{name}").Options for name in COMMANDS}
    presets = Path(graphsum.__file__).parents[2] / "model_config"
    return {
        "python": python,
        "flags": {name: sorted(options[name].flags()) for name in COMMANDS},
        "presets": sorted(path.stem for path in presets.glob("*.json")),
        "experiments": sorted(path.stem for path in presets.glob("experiments/*.json")),
    }


def write_json(path: Path, sections: dict[str, Any]) -> None:
    """An entry a line, so that the file is short and still reads."""

    def section(value: Any) -> str:
        if not isinstance(value, dict):
            return json.dumps(value)
        return "{\n" + ",\n".join(f'  "{key}": {json.dumps(value[key])}' for key in value) + "\n}"

    path.write_text("{" + ",\n".join(f'"{k}": {section(v)}' for k, v in sections.items()) + "}\n")


if __name__ == "__main__":
    output = Path(sys.argv[1]).resolve()
    output.mkdir(parents=True, exist_ok=True)
    write_json(output / "interface.json", record_interface())
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write_json(output / "results.json", record_files(output / "files.tar.xz"))
