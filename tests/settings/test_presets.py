import json

import pytest

from graphsum.commands.flags import parse_flags
from graphsum.runtime.errors import UserError
from graphsum.settings.job import Settings
from graphsum.settings.presets import preset_names, read_config, resolve

PUBLISHED = {
    "hidden_size": 256,
    "num_attention_heads": 8,
    "max_position_embeddings": 512,
    "enc_word_layers": 6,
    "enc_graph_layers": 2,
    "dec_graph_layers": 8,
    "copy_mechanism": False,
    "hidden_dropout_prob": 0.1,
    "attention_probs_dropout_prob": 0.1,
    "label_smooth_eps": 0.1,
    "learning_rate": 2.0,
    "warmup_steps": 8000,
    "lr_scheduler": "noam_decay",
    "epoch": 100,
    "beta1": 0.9,
    "beta2": 0.998,
    "eps": 1e-9,
    "weight_decay": 0.01,
    "grad_norm": 2.0,
    "pos_win": 2.0,
    "max_para_num": 30,
    "beam_size": 5,
    "block_trigram": True,
    "workers": 1,
    "accumulate_steps": 1,
    "max_steps": None,
    "weight_sharing": True,
}
MULTINEWS = {
    "max_para_len": 60,
    "max_tgt_len": 300,
    "min_out_len": 200,
    "max_out_len": 300,
    "len_penalty": 0.6,
    "batch_size": 4096,
    "in_tokens": True,
}
WIKISUM = {
    "max_para_len": 150,
    "max_tgt_len": 400,
    "min_out_len": 20,
    "max_out_len": 400,
    "len_penalty": 0.4,
    "batch_size": 10,
    "in_tokens": False,
}
PAPER = MULTINEWS | {"pos_win": 4.0, "accumulate_steps": 4, "max_steps": 500_000}


def settings_of(*words, stored=None):
    return resolve(Settings, parse_flags("train", "", Settings, list(map(str, words))), stored)


@pytest.mark.parametrize(
    ("name", "own"), [("multinews", MULTINEWS), ("wikisum", WIKISUM), ("multinews-paper", PAPER)]
)
def test_presets_have_the_published_values(name, own):
    wanted = PUBLISHED | own
    found = settings_of("--config", name).flat()
    assert {key: found[key] for key in wanted} == wanted


@pytest.mark.parametrize("name", preset_names())
def test_every_preset_is_valid_and_sets_nothing_in_vain(name):
    assert settings_of("--config", name).inactive() & read_config(name).keys() == set()


def test_flag_beats_config_beats_checkpoint_beats_default(tmp_path):
    config = tmp_path / "my.json"
    config.write_text(json.dumps({"beam_size": 2, "min_out_len": 2}))
    stored = {"beam_size": 3, "min_out_len": 3, "max_out_len": 3}
    found = settings_of("--beam_size", 1, "--config", config, stored=stored)
    assert (found.beam_size, found.min_out_len, found.max_out_len, found.len_penalty) == (
        1,
        2,
        3,
        0.6,
    )


def test_one_way_to_give_the_runs_length_replaces_the_others():
    found = settings_of("--config", "multinews-paper", "--epoch", 2, stored={"max_minutes": 5})
    assert (found.epoch, found.max_steps, found.max_minutes) == (2, None, None)


def test_flags_take_hyphens_or_underscores():
    found = settings_of("--max-out_len", 7, "--decode-path=my-results")
    assert (found.max_out_len, found.decode_path.name) == (7, "my-results")


@pytest.mark.parametrize("word", ["true", "True", "TRUE", "false", "False", "fALSE"])
def test_booleans_take_any_case(word):
    assert settings_of("--in_tokens", word).in_tokens is (word.lower() == "true")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_is_read(tmp_path, encoding):
    (tmp_path / "my.json").write_text('{\r\n"beam_size": 2\r\n}\r\n', encoding)
    assert settings_of("--config", tmp_path / "my.json").beam_size == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"beam_size": 2,}', "not valid JSON.*line 1"),
        ("[]", "one JSON object"),
        ('{"beamsize": 2}', "did you mean beam_size"),
        ('{"config_path": 2}', "2 is neither a file"),
    ],
)
def test_a_bad_config_is_explained(tmp_path, text, words):
    (tmp_path / "my.json").write_text(text)
    with pytest.raises(UserError, match=words):
        settings_of("--config", tmp_path / "my.json")
