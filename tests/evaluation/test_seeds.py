"""Several runs as the training seeds of one system."""

import json

import numpy as np
import pytest

WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]


@pytest.fixture
def compare(cli, tmp_path):
    """Takes the skill of each output: how many more words it has right than the others."""
    (tmp_path / "references.txt").write_text((" ".join(WORDS) + "\n") * 30)

    def run(skills, *flags):
        paths = [tmp_path / f"run{number}.txt" for number in range(len(skills))]
        for path, skill in zip(paths, skills, strict=True):
            path.write_text("".join(" ".join(WORDS[: skill + n % 3]) + "\n" for n in range(30)))
        return cli("compare", *paths, "--references", tmp_path / "references.txt", *flags)

    return run


def rows(result):
    return json.loads(result.stdout)["systems"]


def test_a_row_is_the_mean_of_its_seeds(compare):
    flags = "--json", "--evaluate_blue", "true"
    alone, *apart = rows(compare([3, 1, 4, 7], *flags))
    baseline, system = rows(compare([3, 1, 4, 7], "--runs", "1,3", *flags))
    assert baseline | {"p": None} == alone | {"p": None}
    assert (system["name"], system["count"]) == ("run1", 30)
    for key in ("rouge1", "rougeLsum", "words", "bleu"):
        assert system[key] == pytest.approx(np.mean([row[key] for row in apart]))
    assert [run["rouge2"] for run in system["runs"]] == [row["rouge2"] for row in apart]


def test_a_gain_is_significant_only_if_the_seeds_agree(compare):
    _, steady, lucky = rows(compare([1, 6, 7, 8, 1, 2, 8], "--runs", "1,3,3", "--json"))
    assert steady["p"]["run0"]["rouge1"] < 0.05
    assert lucky["p"]["run0"]["rouge1"] > 0.2
    assert np.ptp(lucky["intervals"]["rouge1"]) > 3 * np.ptp(steady["intervals"]["rouge1"])


def test_the_seeds_of_two_systems_are_not_paired(compare):
    _, second = rows(compare([1, 4, 7, 2, 5, 8], "--runs", "3,3", "--json"))
    assert second["p"]["run0"]["rouge1"] > 0.2


def test_a_copy_of_a_run_is_no_further_seed(compare):
    result = compare([2, 3, 5, 5, 6], "--runs", "2,3", "--json")
    assert "identical runs count once, leaving 2 of 3" in result.stderr
    assert rows(result) == rows(compare([2, 3, 5, 6], "--runs", "2,2", "--json"))


def test_the_table_counts_the_seeds_and_the_page_shows_the_first(compare, tmp_path):
    page = tmp_path / "page.html"
    result = compare([1, 2, 5], "--runs", "2,1", "--names", "a,b", "--html", page)
    assert "allow for: a (2)." in result.stdout
    assert all(f"<p>{' '.join(WORDS[:n])}</p>" in page.read_text() for n in (1, 7))


def test_runs_and_names_must_fit_the_outputs(compare):
    assert "runs add up to 4, but there are 3" in compare([1, 2, 3], "--runs", "1,3").stderr
    assert "2 different" in compare([1, 2, 3], "--runs", "1,2", "--names", "a,b,c").stderr
    assert "runs cannot be '0'" in compare([1, 2, 3], "--runs", "0,3").stderr
