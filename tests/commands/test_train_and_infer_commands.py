import json
import subprocess
import sys

import paddle
import pytest

from graphsum.text import train_vocabulary
from graphsum.training import demo

RELEASE_FLAGS = """
    model_name=graphsum init_checkpoint= init_pretraining_params= weight_sharing=true dev_set=
    graph_type=similarity in_tokens=False random_seed=1 lr_scheduler=noam_decay epoch=1
    warmup_proportion=0.1 save_steps=10000 validation_steps=20000 skip_steps=100 verbose=true
    do_train=true do_val=false do_test=False do_dec=true report_rouge=True evaluate_blue=False
    use_cuda=false is_distributed=true use_fp16=False use_dynamic_loss_scaling=False
    init_loss_scaling=12800 incr_every_n_steps=100 decr_every_n_nan_or_inf=2 incr_ratio=2.0
    decr_ratio=0.8 use_fast_executor=true num_iteration_per_drop_scope=10 use_multi_gpu_test=False
    stream_job= metrics=true max_seq_len=512 do_lower_case=true learning_rate=2.0 warmup_steps=8000
    beta1=0.9 beta2=0.998 eps=1e-9 weight_decay=0.01 grad_norm=2.0 label_smooth_eps=0.1 pos_win=2.0
    max_para_num=30 max_para_len=60 max_tgt_len=300 min_out_len=2 max_out_len=9 len_penalty=0.6
    beam_size=5 block_trigram=True batch_size=10
"""
RELEASE_MODEL_FILE = {
    "hidden_size": 16,
    "num_attention_heads": 2,
    "max_position_embeddings": 512,
    "enc_word_layers": 1,
    "enc_graph_layers": 1,
    "dec_graph_layers": 1,
    "hidden_act": "relu",
    "hidden_dropout_prob": 0.1,
    "attention_probs_dropout_prob": 0.1,
    "initializer_range": 0.02,
    "preprocess_command": "n",
    "postprocess_command": "da",
    **{
        f"{table}_embedding_name": f"{table}_embedding"
        for table in ("word", "enc_word_pos", "enc_sen_pos", "dec_word_pos")
    },
}

WITHOUT_PADDLE = """
import contextlib, sys
from graphsum.commands import COMMANDS, main

for words in [[], *([name] for name in COMMANDS)]:
    with contextlib.suppress(SystemExit):
        main([*words, "--help"])
corpus, vocabulary, shards = sys.argv[1:]
assert main(["preprocess", corpus, "--vocab_path", vocabulary, "--output", shards]) == 0
assert main(["evaluate", "--candidates", corpus, "--references", corpus]) == 0
assert "paddle" not in sys.modules
"""


@pytest.fixture(params=["infer", "train"])
def message(request, refused, tiny, run_copy, tmp_path):
    flags = tiny(run_copy, max_steps=20, decode_path=tmp_path / "results")
    return lambda *more: refused(request.param, *flags, *more)


def test_every_flag_of_the_release_is_accepted(cli, newsroom, tmp_path):
    (tmp_path / "model.json").write_text(json.dumps(RELEASE_MODEL_FILE))
    values = dict(pair.split("=") for pair in RELEASE_FLAGS.split()) | {
        "config_path": tmp_path / "model.json",
        "vocab_path": newsroom / "vocab.model",
        "checkpoints": tmp_path / "run",
        "log_file": tmp_path / "log/notes",
        "threads": 1,
    }
    training = {"train_set": newsroom / "train", "test_set": "", "decode_path": ""}
    decoding = {"train_set": "", "test_set": newsroom / "test", "do_train": "false"}
    decoding |= {"init_pretraining_params": tmp_path / "run/step_3", "do_test": "true"}
    for name, own in (
        ("train", training),
        ("infer", decoding | {"decode_path": tmp_path / "first"}),
        ("train", decoding | {"decode_path": tmp_path / "second"}),
    ):
        result = cli(
            name, *(x for key, value in (values | own).items() for x in (f"--{key}", value))
        )
        assert result.returncode == 0, result.stderr
    assert (tmp_path / "log/notes").read_text().count("wrote 7 summaries") == 2


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--beamsize=2", "unknown setting beamsize; did you mean beam_size?"),
        ("--beam_size=0", "beam_size cannot be '0'"),
        ("--learning_rate=nan", "learning_rate cannot be 'nan'"),
        ("--in_tokens=maybe", "in_tokens cannot be 'maybe'"),
        ("--workers", "expected one argument"),
        ("--num_attention_heads=3", "must be a multiple"),
        ("--min_out_len=13", "is over max_out_len 12"),
        ("--max_out_len=65", "is over max_position_embeddings 64"),
        ("--config=multinew", "neither a file nor a preset"),
        ("--graph_type=topic", "has no topic graph, only similarity"),
    ],
)
def test_a_bad_setting_is_one_message(message, flag, words):
    assert words in message(flag)


@pytest.mark.skipif(paddle.is_compiled_with_cuda(), reason="there may be a GPU")
def test_an_absent_gpu_is_one_message(message):
    assert "pass --use_cuda false" in message("--use_cuda=true")


@pytest.fixture(scope="module")
def other_vocabulary(tmp_path_factory):
    path = tmp_path_factory.mktemp("other") / "vocab.model"
    train_vocabulary(["the quick brown fox jumps over the lazy dog"], path, 50)
    return path


def test_another_vocabulary_than_the_checkpoints_is_refused(message, other_vocabulary):
    assert "step_12 was trained with" in message(f"--vocab_path={other_vocabulary}")


def test_another_vocabulary_than_the_shards_is_refused(refused, tiny, other_vocabulary, tmp_path):
    flags = tiny(tmp_path / "run", vocab_path=other_vocabulary)
    assert "train was made with another vocabulary" in refused("train", *flags)


def test_a_run_is_not_resumed_on_other_data(refused, tiny, run_copy, newsroom):
    for train_set in (newsroom / "dev", None):
        assert "a run on other data" in refused("train", *tiny(run_copy, train_set=train_set))


def test_train_with_nothing_to_do_says_so(refused):
    assert "both false" in refused("train", "--do_train=false")


def test_help_preprocess_and_evaluate_do_not_import_paddle(newsroom, tmp_path):
    paths = newsroom / "dev.jsonl", newsroom / "vocab.model", tmp_path / "shards"
    result = subprocess.run([sys.executable, "-c", WITHOUT_PADDLE, *paths], capture_output=True)
    assert result.returncode == 0, result.stderr
    assert b"--decode_path PATH" in result.stdout


def test_the_demo_needs_no_paths(cli, refused, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(demo, "SPLITS", {"train": (20, 1), "dev": (2, 2), "test": (4, 3)})
    assert "train first" in refused("infer")
    result = cli("train", "--max_steps", 2, "--threads", 1)
    assert result.returncode == 0, result.stderr
    assert "synthetic" in result.stderr
    assert (tmp_path / "runs/demo/step_2").is_dir()
    result = cli("infer", "--threads", 1, "--max_out_len", 8)
    assert result.stdout.count("Synthetic story") == 3
    assert "Facts right in 4 synthetic stories" in result.stdout
    assert len((tmp_path / "results/test_final_preds.gold").read_text().splitlines()) == 4
