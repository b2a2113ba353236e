import json

import numpy as np
import pytest
from scipy import stats

from graphsum.evaluation.bootstrap import interval, p_value, resampled_means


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
    first, second = np.random.default_rng(0).normal([[40], [41]], 8, (2, 400))
    ours, theirs = resampled_means([first, second], seed=0)
    assert interval(ours) == pytest.approx(
        stats.ttest_1samp(first, 0).confidence_interval(), abs=0.05
    )
    observed = first.mean() - second.mean()
    expected = stats.ttest_rel(first, second).pvalue
    assert p_value(ours - theirs, observed) == pytest.approx(expected, abs=0.015)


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
    assert "good.jsonl has 1;" in result.stderr
