import json

import numpy as np
import pytest
from scipy import stats

import graphsum
from graphsum.evaluation.significance import interval, resampled_means


@pytest.fixture
def compare(cli, tmp_path):
    """`good` always has one word more right than `poor`; `twin` is `poor` in another order."""
    words = ["one", "two", "three", "four", "five", "six", "seven", "eight"]
    rows = {
        "references": [" ".join(words)] * 30,
        "poor": [" ".join(words[: 1 + n % 6]) for n in range(30)],
        "good": [" ".join(words[: 2 + n % 6]) for n in range(30)],
    }
    for name, texts in (rows | {"twin": rows["poor"]}).items():
        lines = [json.dumps({"id": n, "summary": text}) for n, text in enumerate(texts)]
        (tmp_path / f"{name}.jsonl").write_text("\n".join(lines[:: -1 if name == "twin" else 1]))
    systems = [tmp_path / f"{name}.jsonl" for name in ("poor", "good", "twin")]
    return lambda *flags: cli(
        "compare", *systems, "--references", tmp_path / "references.jsonl", *flags
    )


def test_a_steady_gain_is_significant_though_the_intervals_overlap(compare):
    poor, good, twin = json.loads(compare("--json").stdout)["systems"]
    assert good["intervals"]["rouge1"][0] < poor["intervals"]["rouge1"][1]
    assert good["p"]["poor"]["rouge1"] < 0.001
    assert twin["p"]["poor"]["rouge1"] == 1
    rows = compare().stdout.splitlines()[1:4]
    assert [(row.split()[0], row.count("**")) for row in rows] == [
        ("poor", 0),
        ("good", 4),
        ("twin", 0),
    ]


def test_the_seed_decides_the_intervals(compare):
    def intervals(seed):
        return json.loads(compare("--json", "--seed", seed).stdout)["systems"][0]["intervals"]

    assert intervals(1) == intervals(1) != intervals(2)


def test_the_bootstrap_agrees_with_the_t_test_on_normal_data():
    scores = np.random.default_rng(0).normal(40, 8, 400)
    expected = stats.ttest_1samp(scores, 0).confidence_interval()
    assert interval(resampled_means([scores], seed=0)[0]) == pytest.approx(expected, abs=0.05)


def test_the_table_says_what_one_run_shows_and_how_long_the_references_are(compare):
    printed = " ".join(compare().stdout.split())
    assert "With one run of each system, a mark says that these outputs differ" in printed
    assert "references average 8.0 words" in printed
    assert json.loads(compare("--json").stdout)["systems"][1]["reference_words"] == 8


def test_marks_in_the_table_allow_for_the_number_of_systems():
    def cell(rivals):
        better = [["a b"] * 6 + ["a"] * 24, *[["a"] * 30] * rivals]
        table = graphsum.compare([["a"] * 30, *better], [{"documents": "c", "summary": "a b"}] * 30)
        return table.rows[2][1], table.as_dict()["systems"][1]["p_adjusted"]["rouge1"]

    (alone, p), (among_four, adjusted) = cell(0), cell(3)
    assert (alone.count("*"), among_four.count("*")) == (1, 0)
    assert adjusted == pytest.approx(4 * p)


@pytest.mark.parametrize("scorer", ["python", "perl"])
def test_the_same_words_score_the_same_however_they_are_marked(request, scorer):
    if scorer == "perl":
        request.getfixturevalue("perl")
    parts = ["Dogs bark", "cats purr. Birds sing", "loudly."]
    systems = [[mark.join(parts)] * 8 for mark in (" ", " <q> ", "\n", "</t><t>")]
    references = [{"documents": "c", "summary": "Birds sing, cats purr and dogs bark loudly."}] * 8
    rows = graphsum.compare(systems, references, scorer=scorer).as_dict()["systems"]
    assert len({(row["rougeLsum"], row["signature"]) for row in rows}) == 1
    assert all(row["p_adjusted"]["rougeLsum"] == 1 for row in rows[1:])


@pytest.mark.parametrize("order", [1, -1])
def test_a_system_without_ids_and_a_shuffled_one_both_meet_their_references(cli, tmp_path, order):
    rows = [{"id": f"n{n}", "summary": f"word{n}"} for n in range(8)]
    (tmp_path / "references.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "shuffled.jsonl").write_text("\n".join(map(json.dumps, rows[::-1])))
    (tmp_path / "plain.txt").write_text("\n".join(row["summary"] for row in rows))
    systems = [tmp_path / "shuffled.jsonl", tmp_path / "plain.txt"][::order]
    result = cli("compare", *systems, "--references", tmp_path / "references.jsonl", "--json")
    assert [row["rouge1"] for row in json.loads(result.stdout)["systems"]] == [100, 100]


@pytest.mark.parametrize("form", ["terminal", "markdown", "latex"])
def test_published_rows_are_marked(compare, form):
    [row] = [
        r
        for r in compare("--published", "multinews", "--format", form).stdout.splitlines()
        if "45.02" in r
    ]
    assert "GraphSum, paper (published)" in row


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("markdown", r"| \<b\>a\|b\_\\input{x}%\\u001b |"),
        ("latex", r"\textless{}b\textgreater{}a\textbar{}b\_\textbackslash{}input\{x\}\%"),
        ("terminal", r"<b>a|b_\input{x}%\u001b"),
    ],
)
def test_names_stay_text(compare, form, expected):
    output = compare("--names", "<b>a|b_\\input{x}%\x1b,b,c", "--format", form).stdout
    assert expected in output
    assert "\x1b" not in output


def test_a_system_with_other_examples_or_a_wrong_count_of_names_is_refused(compare, tmp_path):
    assert "3 different" in compare("--names", "a,a,b").stderr
    (tmp_path / "good.jsonl").write_text('{"summary": "one"}')
    result = compare()
    assert result.returncode == 2
    assert "good.jsonl has 1 summaries" in result.stderr
