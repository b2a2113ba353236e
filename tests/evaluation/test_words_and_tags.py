import json
from pathlib import Path

import pytest

from graphsum.evaluation import score
from graphsum.evaluation.oracle import bigram_recall
from graphsum.evaluation.rouge import METRICS
from graphsum.evaluation.style import bleu, style_of

INPUTS = Path(__file__).parents[1] / "inputs"


@pytest.mark.parametrize(
    ("folder", "candidates", "references", "signature"),
    [
        ("rouge-other-scripts", "candidates.txt", "references.txt", "|tokens:letters|"),
        ("tags-scored-as-words", "plain.txt", "t-tags.txt", "|split:text|"),
        ("tags-scored-as-words", "n-tags.txt", "plain.txt", "|split:text|"),
        ("padding-scored-as-words", "candidates.txt", "references.txt", "|split:text|"),
    ],
)
def test_the_same_words_score_100(cli, folder, candidates, references, signature):
    ours, theirs = INPUTS / folder / candidates, INPUTS / folder / references
    result = cli("evaluate", "--candidates", ours, "--references", theirs, "--json")
    values = json.loads(result.stdout)
    assert [values[metric] for metric in METRICS] == [100] * 4
    assert signature in values["signature"]
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("candidate", "reference", "rouge1"),
    [
        ("Сегодня ИДЁТ сильный снег", "сегодня идёт сильный дождь", 75),
        ("आज बारिश नहीं हुई", "कल बारिश नहीं हुई", 75),
        ("오늘 비가 많이 왔다", "어제 비가 많이 왔다", 75),
        ("雨がふる", "雨がくる", 75),
        ("น้ำมา", "นำมา", 75),
        ("Es ist sehr schon", "Es ist sehr schön", 75),
        ("cầu mới đã mờ", "cầu mới đã mở", 75),
    ],
)
def test_letters_of_any_script_make_words(candidate, reference, rouge1):
    scores = score([candidate], [[reference]])
    assert scores.f1("rouge1") == [rouge1]
    assert "|tokens:letters|" in scores.signature


def test_english_keeps_its_words_beside_other_languages():
    scores = score(["caf", "雨", "дождь"], [["café"], ["雨"], ["дождь"]])
    assert scores.f1("rouge1") == [100, 100, 100]
    assert "|tokens:a-z0-9,han,letters|" in scores.signature


def test_scoring_finds_sentences_as_summarizing_does():
    scores = score(["Dogs bark loudly.Cats purr softly."], [["Cats purr softly.Dogs bark loudly."]])
    assert scores.f1("rougeLsum") == [100]


@pytest.mark.parametrize(
    "form",
    ["<T>{}</T><T>{}</T>", "{}<n>{}", "<s> {} </s> <s> {} </s>", "{} [X_SEP] {}", "<s>{}. {}.</s>"],
)
def test_tags_mark_sentences_and_are_no_words(form):
    reference = form.format("Cats purr softly", "Dogs bark loudly")
    scores = score(["dogs bark loudly cats purr softly"], [[reference]]).as_dict()
    assert (scores["rouge1"], scores["rougeL"], scores["rougeLsum"]) == (100, 50, 100)
    assert style_of(reference)["words"] == 6


@pytest.mark.parametrize("breaks", ["splitter", "marks"])
@pytest.mark.parametrize(
    "form",
    [
        "</s><s>{}</s><pad><pad>",
        "<pad> {}</s></s></s>",
        "[CLS] {} [SEP] [PAD]",
        "<bos>{}<end_of_turn><eos>",
        "<extra_id_0> {}<|endoftext|><|im_end|>",
    ],
)
def test_a_decoders_control_tokens_are_neither_words_nor_marks(form, breaks):
    text, reference = "Dogs bark. Cats purr.", "Cats purr and dogs bark."
    padded = score([form.format(text)], [[form.format(reference)]], sentence_breaks=breaks)
    assert padded == score([text], [[reference]], sentence_breaks=breaks)
    assert style_of(form.format(text))["words"] == 4


def test_an_unknown_word_is_still_a_word():
    assert score(["the <unk> sat"], [["the cat sat"]]).f1("rouge1") == [pytest.approx(200 / 3)]


def test_the_other_measures_read_other_scripts():
    assert bigram_recall(["идёт дождь", "идёт снег"], "идёт дождь") == [1, 0]
    assert style_of("идёт дождь", ["идёт снег"])["novel1"] == 50
    assert "tok:char" in bleu(["雨がふる"], [["雨がふる"]])[1]
