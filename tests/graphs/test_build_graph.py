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


@pytest.mark.parametrize("kind", ["similarity", "topic", "discourse"])
@pytest.mark.parametrize(
    "paragraphs", [[], ["One."], ["", ""], ["the of", "and"], ["cat"] * 3, ["the", *PARAGRAPHS]]
)
def test_any_paragraphs_give_a_well_formed_graph(kind, paragraphs):
    graph = build_graph(paragraphs, kind)
    assert graph.shape == (len(paragraphs),) * 2
    assert ((graph >= 0) & (graph <= 1) & (graph == graph.T)).all()
    assert (graph.diagonal() == 1).all()


@pytest.mark.parametrize(
    ("first", "second", "across_documents"),
    [
        ("Rain fell.", "However, roads stayed open.", False),
        ("A nurse spoke.", "She was calm.", False),
        ("A bridge fell.", "Crews will mend the bridge.", False),
        ("Police evacuated a town.", "An evacuation is costly.", True),
        ("Rain fell on Averly.", "Boats left Averly.", True),
        ("昨夜下了大雨。", "然而，道路依然畅通。", False),
        ("大雨袭击北京。", "游客离开北京。", True),
    ],
)
def test_each_sign_of_discourse_makes_an_edge(first, second, across_documents):
    paragraphs = [first, second, "Cats purr."]
    assert build_graph(paragraphs, "discourse").tolist() == [[1, 1, 0], [1, 1, 0], [0, 0, 1]]
    assert build_graph(paragraphs, "discourse", documents=[0, 1, 1])[0, 1] == across_documents


def test_a_marker_outweighs_a_shared_name():
    graph = build_graph(
        ["Rain fell on Averly.", "But roads held.", "Boats left Averly."], "discourse"
    )
    assert graph[0, 1:].tolist() == pytest.approx([1, 0.4])  # a name links in both directions


@pytest.mark.parametrize("kind", ["similarity", "topic"])
def test_chinese_paragraphs_are_compared_by_their_words(kind):
    graph = build_graph(
        ["洪水冲毁了大桥。", "大桥被洪水冲毁。", "市长感谢选民。", "选民的市长。"], kind
    )
    assert graph[0, 1] > 0.9 > 0.1 > graph[0, 2]


def test_a_function_of_ones_own_is_called_with_the_paragraphs():
    graph = build_graph(["a", "bb"], lambda texts: [[len(a) / 4] * 2 for a in texts])
    assert graph.tolist() == [[1, 0.25], [0.5, 1]]


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1]], "shape"),
        ([[1, 2], [2, 1]], "values"),
        ([[1, np.nan]] * 2, "values"),
        ([[1], []], "not"),
    ],
)
def test_a_wrong_matrix_is_refused(matrix, message):
    with pytest.raises(UserError, match=f"{message}.*give 2 × 2"):
        build_graph(["a", "b"], matrix)


def test_mistakes_are_named():
    with pytest.raises(UserError, match="choose from similarity, topic"):
        build_graph(PARAGRAPHS, "syntax")
    with pytest.raises(UserError, match="list of strings"):
        build_graph("One text.")
