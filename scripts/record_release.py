"""Record what a release stores and documents, for tests/released/ to hold later releases to.

    PYTHONPATH=RELEASE/src python scripts/record_release.py tests/released/VERSION

It trains tiny models on the synthetic newsroom, through the commands. Before recording a new
release, add to SHARDS and RUNS whatever it stores that earlier ones did not, and bring DOCUMENTED
up to its docs/python.md.
"""

import contextlib
import inspect
import json
import os
import pkgutil
import re
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import safetensors.numpy
import tokenizers

import graphsum
from graphsum.commands import main
from graphsum.corpus.newsroom import generate_stories

RELEASE = Path(graphsum.__file__).parents[2]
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
VOCABULARY = {"vocab_path": "vocab.model"}
BY_RANKER = {"paragraph_choice": "learned", "ranker": "ranker.safetensors", "max_para_num": 3}
BY_SALIENCE = {"paragraph_choice": "salience", "salience": "salience", "max_para_num": 3}
SHARDS: dict[str, dict[str, Any]] = {
    "shards": VOCABULARY | {"graphs": "similarity,topic,discourse"},
    "bart-shards": {"encoder": "bart"},
    "custom": VOCABULARY | {"graphs": "custom", "graph_function": "own_graph:by_distance"},
    "grounded": VOCABULARY | {"ground_references": True, "limit": 4},
    "pairs": {"encoder": "bart", "sentence_pairs": True},
    "ranked": VOCABULARY | BY_RANKER,
    "salient": VOCABULARY | BY_SALIENCE,
}

# Each rule's value when it is off. A run that has a rule on must decode otherwise without it.
RULES_OFF = {
    "whole_words": False,
    "whole_sentences": False,
    "source_specifics": False,
    "drop_repeats": False,
    "min_out_share": 100,
    "salience_reward": 0,
    "edit_reward": 0,
    "rewrite_sentences": False,
}
WRITING_RULES = {"whole_words": True, "whole_sentences": True, "source_specifics": True}
BART = {"model_name": "graphsum-bart", "encoder": "bart", "max_position_embeddings": 48}
RUNS: dict[str, dict[str, Any]] = {
    "graphsum": {"train_set": "grounded", "dev_set": "shards", "validation_steps": 10}
    | {"max_dev_examples": 2, "learning_rate": 0.1, "keep_checkpoints": 1},
    "writing-rules": WRITING_RULES
    | {"drop_repeats": True, "min_out_share": 0.15, "block_ngram_size": 12, "copy_mechanism": True}
    | {"hidden_size": 16, "max_steps": 400, "max_position_embeddings": 128, "max_tgt_len": 128}
    | {"max_para_num": 12, "max_para_len": 32, "min_out_len": 90, "max_out_len": 100},
    "own-model": {"model_name": "own_model.py:LearnedBias", "train_set": "custom"}
    | {"graph_type": "custom"},
    "graphsum-bart": BART
    | WRITING_RULES
    | {"train_set": "bart-shards", "max_tgt_len": 47, "min_out_len": 20, "max_out_len": 40}
    | {"block_ngram_size": 12},
    "rewriter": BART
    | {"rewrite_sentences": True, "whole_words": True, "salience": "salience", "frozen_layers": 1}
    | {"train_set": "pairs", "beam_size": 1, "max_para_len": 46, "min_out_len": 0}
    | {"max_out_len": 40},
    "flat": BY_SALIENCE | {"model_name": "flat", "train_set": "salient", "salience_reward": 5},
    "hierarchical": BY_RANKER | {"model_name": "hierarchical", "train_set": "ranked"},
    "dmca": {"model_name": "dmca", "dec_graph_layers": 2, "block_size": 16},
    "pointer": {"model_name": "pointer", "optimizer": "adagrad", "learning_rate": 0.5},
    "himap": {"model_name": "himap", "edit_reward": 3},
    "tan": {"model_name": "tan", "sentence_beam_size": 2, "bigram_reward": 5},
}
RESUMED = {"graphsum", "own-model"}  # only their last steps keep the optimizer, to save room
TEST_SETS = {"grounded": "shards", "pairs": "bart-shards"}  # those two are for training only

OWN_GRAPH = """\
def by_distance(paragraphs):
    places = range(len(paragraphs))
    return [[1 / (1 + abs(row - column)) for column in places] for row in places]
"""

# The names of docs/python.md, each with the parameters that the manual gives it. None is a name
# that only has to be there. `**` stands for flags.
DOCUMENTED = {
    "graphsum:__version__": None,
    "graphsum:Cluster": "id documents references",
    "graphsum:GraphSum": "settings tokenizer",
    "graphsum:GraphSum.graph_bias": "self relation",
    "graphsum:GraphSumError": None,
    "graphsum:Summarizer.load": "model **",
    "graphsum:Summarizer.summarize": "self documents max_words query graph **",
    "graphsum:Summarizer.summarize_corpus": "self rows max_words query processes **",
    "graphsum:Summarizer.focus": "self documents summary",
    "graphsum:Summary.as_dict": "self",
    "graphsum:UserError": None,
    "graphsum:build_graph": "paragraphs kind documents",
    "graphsum:compare": "systems corpus **",
    "graphsum:infer": "**",
    "graphsum:preprocess": "corpus output **",
    "graphsum:read_corpus": "paths **",
    "graphsum:read_documents": "paths encoding",
    "graphsum:train": "**",
    "graphsum:verify": "corpus candidates **",
    "graphsum:vocab": "corpus output **",
    "graphsum.evaluation:Scores.as_dict": "self",
    "graphsum.evaluation:Scores.f1": "self metric",
    "graphsum.evaluation:score": "candidates references scorer processes",
}


def run(command: str, *arguments: object, **flags: object) -> str:
    """Returns what the command prints."""
    words = [command, *map(str, arguments), *(f"--{name}={flags[name]}" for name in flags)]
    with tempfile.TemporaryFile("w+") as printed, contextlib.redirect_stdout(printed):
        with contextlib.suppress(SystemExit):  # as after --help
            assert main(words) == 0, words
        printed.seek(0)
        return printed.read()


def json_lines(text: str) -> list[dict[str, Any]]:
    return list(map(json.loads, text.splitlines()))


def write_corpus(path: Path) -> list[str]:
    """Returns its documents. Each reference gains a quotation, for the writing rules, and a
    sentence that trims a source's, for sentence_pairs."""
    rows = []
    for story in generate_stories(12, 0):
        first, *others = story.cluster.documents
        sentence = first.splitlines()[0]
        quotation = f'"We saw {len(first) % 90 + 10} of them," the mayor said.'
        summary = [story.cluster.references[0].split(". ")[0] + ".", quotation]
        summary.append(sentence.split(maxsplit=1)[1].capitalize())
        rows.append({"documents": [f"{first}\n{quotation}", *others], "summary": " ".join(summary)})
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return [text for row in rows for text in row["documents"]]


def write_random_bart(folder: Path, texts: list[str], width: int = 8, ids: int = 500) -> None:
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


def write_inputs() -> None:
    write_random_bart(Path("bart"), write_corpus(Path("corpus.jsonl")))
    Path("own_graph.py").write_text(OWN_GRAPH)
    shutil.copy(RELEASE / "examples/learned_bias.py", "own_model.py")
    run("vocab", "corpus.jsonl", output="vocab.model", size=200)
    # No flag makes these two small. Their files say how large they are.
    with mock.patch("graphsum.training.ranker.WIDTH", 8):
        run("ranker", "corpus.jsonl", output="ranker.safetensors", threads=1, **VOCABULARY)
    with mock.patch("graphsum.extractive.salience.TREES", 12):
        flags = {"train_set": "corpus.jsonl", "checkpoints": "salience", "threads": 1}
        run("train", model_name="salience", **flags)
    for name, shaping in SHARDS.items():
        run("preprocess", "corpus.jsonl", output=name, n_cpus=1, **shaping)


def decode(folder: Path, **flags: object) -> dict[str, Any]:
    run("infer", init_checkpoint=folder, limit=8, decode_path="out", threads=1, **flags)
    rows = json_lines(Path("out/test_final_preds.jsonl").read_text())
    return {"ids": [row["ids"] for row in rows], "scores": [round(row["score"], 5) for row in rows]}


def record_run(name: str) -> dict[str, Any]:
    """Leaves the run in runs/NAME, and returns what it decodes and how it trains on."""
    flags = (
        TINY | {"model_name": "graphsum", "train_set": "shards", "max_steps": STEPS} | RUNS[name]
    )
    folder, shards = Path("runs", name), TEST_SETS.get(flags["train_set"], flags["train_set"])
    run("train", **flags, checkpoints=folder)
    # A checkpoint never runs a user's code unless it is named again.
    needed = {"model_name": flags["model_name"]} if ".py:" in flags["model_name"] else {}
    decoded = decode(folder, test_set=shards, **needed)
    idle = [
        rule
        for rule, off in RULES_OFF.items()
        if rule in flags and decode(folder, test_set=shards, **needed, **{rule: off}) == decoded
    ]
    assert not idle, f"{idle} do nothing in {name}, so no test would hold them"
    recorded = {"shards": shards, "flags": needed} | decoded
    if name in RESUMED:
        recorded |= record_resumption(folder, flags)
    for path in folder.glob("step_*/optimizer.safetensors"):
        if name not in RESUMED or path.parent.name != f"step_{flags['max_steps']}":
            path.unlink()
    # Relative paths let the tests put a salience model or a ranker where a checkpoint expects it.
    for path in folder.glob("step_*/settings.json"):
        path.write_text(path.read_text().replace(f"{Path.cwd()}/", ""))
    return recorded


def record_resumption(folder: Path, flags: dict[str, Any]) -> dict[str, Any]:
    resumed, last = shutil.copytree(folder, Path("resumed", folder.name)), flags["max_steps"]
    run("train", **flags | {"max_steps": last + 3}, checkpoints=resumed)
    lines = json_lines((resumed / "metrics.jsonl").read_text())
    losses = {line["step"]: line["loss"] for line in lines if line["step"] > last}
    recorded = {"train_set": flags["train_set"], "next_losses": losses}
    if "dev_set" in flags:
        best = min((line["dev_loss"], line["step"]) for line in lines if "dev_loss" in line)[1]
        assert best < last, (
            f"the best step of {folder} is its last, so no test could tell them apart"
        )
        recorded["best_step"] = best
    return recorded


def record_files(archive: Path) -> dict[str, Any]:
    write_inputs()
    systems = {name: record_run(name) for name in RUNS}
    printed = run("summarize", "corpus.jsonl", "--json", model="salience", max_words=30, limit=4)
    kept = ["corpus.jsonl", "own_graph.py", "own_model.py", "ranker.safetensors", "salience"]
    kept += ["bart/config.json", "bart/tokenizer.json", "vocab.model", *SHARDS]
    with tarfile.open(archive, "w:xz") as tar:
        for path in [*kept, *sorted(Path().glob("runs/*/step_*"))]:
            tar.add(path)
    summaries = [row["summary"] for row in json_lines(printed)]
    return {"systems": systems, "shards": SHARDS, "salience": {"summaries": summaries}}


def documented_parameters(name: str, documented: str) -> list[list[Any]]:
    """Each as its name, its kind, and whether it is optional. Where the manual calls a parameter
    by another name than the code does, only its position is promised."""
    words, found = documented.split(), []
    for place, p in enumerate(inspect.signature(pkgutil.resolve_name(name)).parameters.values()):
        is_optional = p.default is not p.empty
        if p.name in words or (p.kind is p.VAR_KEYWORD and "**" in words):
            found.append([p.name, p.kind.name, is_optional])
        elif p.kind is p.POSITIONAL_OR_KEYWORD and place < len(words):
            found.append([words[place], "POSITIONAL_ONLY", is_optional])
    assert len(found) == len(words), name
    return found


def documented_flags(command: str) -> list[str]:
    flags = re.findall(r"^  --(\w+)", run(command, "--help"), re.MULTILINE)
    if command in ("train", "infer"):  # they accept the 2020 release's flags without listing them
        table = (RELEASE / "docs/inference.md").read_text().partition("| ignored |")[2]
        flags += re.findall(r"`(\w+)`", table.partition("\n\n")[0])
    return sorted(set(flags))


def record_interface() -> dict[str, Any]:
    commands = re.findall(r"^  (\w+)", run("--help"), re.MULTILINE)
    presets = RELEASE / "model_config"
    return {
        "python": {k: v and documented_parameters(k, v) for k, v in DOCUMENTED.items()},
        "flags": {command: documented_flags(command) for command in commands},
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
