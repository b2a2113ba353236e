"""The release's checkpoints and data, with no more than a user would type."""

import json
import shutil

import numpy as np
import pytest

import graphsum
from graphsum.data import open_dataset
from graphsum.inference import InferenceJob

pytestmark = pytest.mark.slow


@pytest.fixture
def flags(shared):
    return {
        "init_checkpoint": shared / "parity/step_400",
        "vocab_path": shared / "data/spm9998_3.model",
        "test_set": shared / "data/release-shards/test",
    }


@pytest.mark.parametrize("config", [{}, {"config": "multinews"}])
def test_it_brings_its_sizes_and_decodes_as_the_release_did(flags, config):
    settings = InferenceJob.from_flags(flags | config).settings
    assert settings.model.hidden_size < 256
    assert (settings.min_out_len, settings.max_out_len, settings.max_para_num) == (200, 300, 30)


def test_a_size_that_the_user_gives_is_still_checked(flags):
    with pytest.raises(graphsum.UserError, match="hidden_size is set to 256"):
        InferenceJob.from_flags(flags | {"hidden_size": 256})


def test_one_bound_of_the_length_moves_the_other(flags):
    assert InferenceJob.from_flags(flags | {"max_out_len": 60}).settings.min_out_len == 40
    assert InferenceJob.from_flags(flags | {"min_out_len": 310}).settings.max_out_len == 410


@pytest.mark.parametrize(("more", "fits"), [({}, True), ({"warmup_steps": 8000}, False)])
def test_a_short_fine_tuning_gets_past_its_warm_up(flags, tmp_path, more, fits):
    run = graphsum.train(
        **{"config": "multinews", "max_steps": 3, "skip_steps": 1, "threads": 1, **more},
        init_pretraining_params=flags["init_checkpoint"],
        vocab_path=flags["vocab_path"],
        train_set=flags["test_set"],
        checkpoints=tmp_path,
    )
    width = json.loads((run.checkpoint / "settings.json").read_text())["settings"]["hidden_size"]
    peak = 2 * (width * 8000) ** -0.5
    assert run.metrics[0]["learning_rate"] == pytest.approx(peak if fits else peak / 8000)


def test_tf_idf_does_not_pass_for_a_topic_graph_but_its_topic_shards_are_read(shared, tmp_path):
    folder = shutil.copytree(shared / "data/release-shards/test", tmp_path / "test")
    with pytest.raises(graphsum.UserError, match="has no topic graph"):
        open_dataset(folder, "topic")
    [file] = folder.iterdir()
    rows = json.loads(file.read_text())
    for row in rows:
        row["sim_graph"] = graphsum.build_graph(row["src_str"], "topic").tolist()
    file.write_text(json.dumps(rows))
    assert np.allclose(open_dataset(folder, "topic")[0].graphs["topic"], rows[0]["sim_graph"])
