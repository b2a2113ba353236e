"""Reading amounts from a sentence."""

import random

import pytest

from graphsum.text.figures import figures_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("About 1,200 people left.", (1200, 1200, "", "about")),
        ("At least twenty-five died.", (25, 25, "", "over")),
        ("No more than two hundred and six came.", (206, 206, "", "under")),
        ("Half a million voted.", (5e5, 5e5, "", "")),
        ("It took two dozen trucks.", (24, 24, "", "")),
        ("It cost $1.5bn.", (1.5e9, 1.5e9, "$", "")),
        ("It cost £3m.", (3e6, 3e6, "£", "")),
        ("It cost 2 to 3 million euros.", (2e6, 3e6, "€", "")),
        ("It takes between 10 and 15 days.", (10, 15, "day", "")),
        ("The wall is 3m high.", (3, 3, "metre", "")),
        ("Prices rose 4.5 per cent.", (4.5, 4.5, "%", "")),
        ("Ana Ruiz, 34, left.", (34, 34, "age", "")),
        ("A 34-year-old left.", (34, 34, "age", "")),
        ("some 3, 000 left .", (3000, 3000, "", "about")),
        ("it cost $ 81 billion .", (81e9, 81e9, "$", "")),
        ("it rose 25 % .", (25, 25, "%", "")),
        ("藏书约120万册。", (1.2e6, 1.2e6, "册", "about")),
        ("借出6000多册。", (6000, 6000, "册", "over")),
    ],
)
def test_value_unit_and_hedge(text, expected):
    assert [(f.low, f.high, f.unit, f.hedge) for f in figures_in(text)] == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "It opened on March 3, 2019, at 10:30 a.m.",
        "On 5 June at 3 p.m. he came 21st.",
        "it began at 10: 30 on 2015-12-10 .",
        "They took Route 66 to see an F-16.",
        "No one has seen one of them.",
        "图书馆于2024年5月3日9点开馆。",
    ],
)
def test_dates_times_and_labels_are_no_amounts(text):
    assert figures_in(text) == []


def test_a_change_is_two_figures_and_not_a_range():
    assert [(f.low, f.high) for f in figures_in("It rose from 12 to 15.")] == [(12, 12), (15, 15)]


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("about 1,200", "1,187", True),
        ("1,200", "1,187", True),
        ("1,200", "1,287", False),
        ("more than 50", "58", True),
        ("more than 50", "45", False),
        ("more than 50", "at least 58", True),
        ("at least 12", "at least 15", False),
        ("20", "21", False),
        ("4%", "4.3%", True),
        ("4.1%", "4.3%", False),
        ("$2 million", "$2.3 million", True),
        ("$2 million", "$3 million", False),
    ],
)
def test_rounding_and_hedges(one, other, agree):
    [a], [b] = figures_in(one), figures_in(other)
    assert a.agrees_with(b) == b.agrees_with(a) == agree


def test_any_text_gives_figures_that_agree_with_themselves():
    chance = random.Random(0)
    pieces = [
        "0",
        "7",
        "9" * 400,
        ",",
        ".",
        " ",
        "-",
        "$",
        "m",
        "万",
        "İ",
        "²",
        "٣",
        " to ",
        "over ",
    ]
    texts = ("".join(chance.choices(pieces, k=9)) for _ in range(2000))
    figures = [figure for text in texts for figure in figures_in(text)]
    assert len(figures) > 100
    assert all(figure.agrees_with(figure) for figure in figures)
