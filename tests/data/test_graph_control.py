import shutil
from itertools import permutations

import numpy as np
import pytest

from graphsum.data.batching import batch_sources
from graphsum.data.example import Example
from graphsum.models.graphsum.settings import GraphSumSettings
from graphsum.settings.job import Settings

GRAPH = np.arange(36, dtype=np.float32).reshape(6, 6) / 36


def graphs(control, *first_ids, **changes):
    """The graphs of a batch of clusters that differ only in their first id."""
    examples = [
        Example("", [np.int32([first]), *np.int32([[7]] * 5)], {"similarity": GRAPH.copy()})
        for first in first_ids
    ]
    source = batch_sources(examples, GraphSumSettings(graph_control=control, **changes))
    assert source.tokens[0] == first_ids[0]
    assert all((example.graphs["similarity"] == GRAPH).all() for example in examples)
    return source.graph


@pytest.mark.parametrize(
    ("control", "wanted"), [("real", GRAPH), ("identity", np.eye(6)), ("ones", np.ones((6, 6)))]
)
def test_the_graph_is_replaced(control, wanted):
    assert (graphs(control, 1)[0] == wanted).all()


def test_a_shuffle_relabels_the_paragraphs_read_and_keeps_the_diagonal():
    [shuffled], edges = graphs("shuffled", 1, max_para_num=5), ~np.eye(5, dtype=bool)
    [order] = [p for p in permutations(range(5)) if (GRAPH[np.ix_(p, p)] == shuffled)[edges].all()]
    assert order != tuple(range(5))
    assert (shuffled.diagonal() == GRAPH.diagonal()[:5]).all()


def test_a_cluster_has_its_own_shuffle_in_any_batch():
    first, second = graphs("shuffled", 1, 2)
    assert (first != second).any()
    assert (graphs("shuffled", 2, 3, 1)[[2, 0]] == [first, second]).all()


@pytest.mark.parametrize(
    ("flags", "acts"),
    [
        ({"graph_encoder": False}, True),
        ({"graph_encoder": False, "graph_decoder": False}, False),
        ({"model_name": "graphsum-bart"}, True),
        ({"model_name": "graphsum-bart", "close_gates": True}, False),
        ({"model_name": "hierarchical"}, False),
    ],
)
def test_it_has_no_effect_where_no_graph_is_read(flags, acts):
    assert ("graph_control" not in Settings(graph_control="ones", **flags).inactive()) == acts


def test_a_shuffled_run_resumes_exactly_and_infer_keeps_its_control(cli, tiny, newsroom, tmp_path):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    cli("train", *tiny(whole, graph_control="shuffled", pos_win=0.5, save_steps=2))
    shutil.copytree(whole / "step_2", broken / "step_2")
    assert "resuming" in cli("train", *tiny(broken)).stderr
    assert len({(run / "step_4/model.safetensors").read_bytes() for run in (whole, broken)}) == 1

    words = "infer", "--init_checkpoint", whole, "--test_set", newsroom / "dev", "--do_dec", False
    stored, real = cli(*words), cli(*words, "--graph_control", "real")
    assert stored.stdout == cli(*words, "--graph_control", "shuffled").stdout != real.stdout
    assert "was trained with shuffled" in real.stderr
