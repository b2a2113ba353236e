import json

import numpy as np
import pytest

from graphsum import UserError, build_graph

PARAGRAPHS = [
    "Floods closed the river bridge",
    "The river bridge was closed by floods",
    "Voters chose a mayor",
    "A mayor thanked the voters",
]


def test_similarity_matches_all_of_the_releases_graphs(shared):
    files = (shared / "data/release-shards").glob("*/*.json")
    examples = [example for file in files for example in json.loads(file.read_bytes())]
    assert len(examples) == 30
    for example in examples:
        np.testing.assert_allclose(build_graph(example["src_str"]), example["sim_graph"], atol=1e-4)


def test_similarity_is_the_cosine_of_tf_idf():
    graph = build_graph(["Cats, dogs", "cats", "DOGS dogs once", "cats"])
    cats, dogs = np.log(4 / 3), np.log(4 / 2)
    assert graph[0, 1:3] == pytest.approx(np.array([cats, dogs]) / np.hypot(cats, dogs))


@pytest.mark.parametrize("kind", ["similarity", "topic"])
def test_related_paragraphs_are_closer_on_every_run(kind):
    graph = build_graph(PARAGRAPHS, kind)
    assert graph[0, 1] > 0.9 > 0.1 > graph[0, 2]
    assert build_graph(PARAGRAPHS, kind).tobytes() == graph.tobytes()


@pytest.mark.parametrize("kind", ["similarity", "topic"])
@pytest.mark.parametrize(
    "paragraphs", [[], ["One."], ["", ""], ["the of", "and"], ["cat"] * 3, ["the", *PARAGRAPHS]]
)
def test_any_paragraphs_give_a_well_formed_graph(kind, paragraphs):
    graph = build_graph(paragraphs, kind)
    assert graph.shape == (len(paragraphs),) * 2
    assert ((graph >= 0) & (graph <= 1) & (graph == graph.T)).all()
    assert (graph.diagonal() == 1).all()


def test_mistakes_are_named():
    with pytest.raises(UserError, match="choose from similarity, topic"):
        build_graph(PARAGRAPHS, "syntax")
    with pytest.raises(UserError, match="list of strings"):
        build_graph("One text.")
