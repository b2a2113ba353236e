import json

import pytest

from graphsum import Cluster, UserError
from graphsum.data import open_dataset
from graphsum.data.prepare import make_example
from graphsum.settings.data import ParagraphSettings
from graphsum.text import load_tokenizer

FIRE = "A fire burned down the old mill by the river."
CAKE = "A baker won a prize for her lemon cake."
FERRY = "The island ferry will not sail for two weeks."


@pytest.fixture
def make(newsroom):
    def run(cluster, graph="similarity", query="", **settings):
        tokenizer = load_tokenizer(newsroom / "vocab.model")
        return make_example(cluster, tokenizer, ParagraphSettings(**settings), [graph], query)

    return run


@pytest.mark.parametrize(
    ("choice", "query", "expected"),
    [
        ("lead", "", CAKE),
        ("graphrank", "", FIRE),
        ("graphrank", "ferry", FERRY),
        ("title", "", FERRY),
    ],
)
def test_each_rule_picks_its_paragraph(make, choice, query, expected):
    cluster = Cluster("0", (f"{CAKE}\n{FIRE}", f"{FERRY}\n{FIRE}"), title="Island ferries")
    example = make(cluster, query=query, paragraph_choice=choice, max_para_num=1)
    assert example.texts == [expected]


def test_ranking_by_title_needs_one(make):
    with pytest.raises(UserError, match="line 3: paragraph_choice title needs a title"):
        make(Cluster("0", (FIRE,), place="line 3"), paragraph_choice="title")


def test_a_matrix_follows_its_paragraphs_through_splitting_and_cutting(make):
    matrix = [[1, 0.5, 0.25], [0.5, 1, 0], [0.25, 0, 1]]
    cluster = Cluster("0", (f"{FIRE} {CAKE}\nDropped.", "Kept."), graph=matrix)
    example = make(cluster, "custom", max_para_num=3, max_para_len=36)
    assert example.texts == [FIRE, CAKE, "Kept."]
    assert example.graphs["custom"].tolist() == [[1, 1, 0.25], [1, 1, 0.25], [0.25, 0.25, 1]]


@pytest.mark.parametrize(("flags", "edge"), [([], 0.5), (["--graph_function", "mine:flat"], 0.25)])
def test_shards_store_a_matrix_or_a_functions_result(
    cli, newsroom, tmp_path, monkeypatch, flags, edge
):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "mine.py").write_text("def flat(texts): return [[0.25] * len(texts)] * len(texts)")
    (tmp_path / "a.csv").write_text('documents,graph\nOne.|||||Two.,"[[1, 0.5], [0.5, 1]]"')
    paths = ["--output", tmp_path / "shards", "--vocab_path", newsroom / "vocab.model"]
    assert (
        cli("preprocess", tmp_path / "a.csv", *paths, "--graphs", "custom", *flags).returncode == 0
    )
    assert open_dataset(tmp_path / "shards", "custom")[0].graphs["custom"][0, 1] == edge
    report = json.loads(cli("inspect", tmp_path / "shards", "--json").stdout)
    assert report["sizes"]["graph density, %"]["mean"] == 100
