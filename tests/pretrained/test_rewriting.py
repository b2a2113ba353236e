"""A model that rewrites chosen sentences, one at a time."""

import json

import pytest

import graphsum
from graphsum.data.pairs import sentence_pairs
from graphsum.search.edits import EditReward
from graphsum.text import load_tokenizer
from graphsum.text.edits import is_faithful, only_trims

SOURCE = "Police said the driver may have fled the scene on Monday, leaving two bags behind."


@pytest.mark.parametrize(
    ("rewriting", "passes"),
    [
        ("Police say the driver may have fled the scene.", True),
        ("Police say the driver fled the scene.", False),
        ("The driver may have fled the scene.", False),
        ("Police say the driver may not have fled the scene.", False),
        ("Police say the driver may have fled, leaving three bags.", False),
        ("Police tell the Courier the driver may have fled.", False),
        ('Police say the driver "may have fled."', False),
        ("Police say the driver may have fled after a violent bank robbery.", False),
        ("", False),
    ],
)
def test_a_rewriting_may_shorten_but_not_change_what_is_said(rewriting, passes):
    assert is_faithful(rewriting, SOURCE) == passes


@pytest.mark.parametrize(
    ("rewriting", "trims"),
    [
        ("Police say that the driver may have fled the scene on Monday.", True),
        ("Police said the driver may have fled the scene.", True),
        ("Police said the driver may have fled two bags.", False),
        ("The driver said police may have fled the scene.", False),
        ("Police said the suspect may have fled the scene.", False),
    ],
)
def test_trimming_is_told_from_freer_rewriting(rewriting, trims):
    assert only_trims(rewriting, SOURCE) == trims


@pytest.mark.parametrize(
    ("source", "lost"),
    [
        ("Hale was charged with attempted murder on Monday.", "attempted "),
        ("The former mayor has denied it.", "former "),
        ("Fake tickets were sold outside.", "Fake "),
        ("The deputy minister resigned.", "deputy "),
        ("Her ex-husband was there.", "ex-"),
        ("The cure is, supposedly, safe.", ", supposedly,"),
        ("The plant was barely running.", "barely "),
    ],
)
def test_a_word_that_modifies_a_kept_one_stays_except_in_a_stored_checkpoint(source, lost):
    assert not only_trims(source.replace(lost, ""), source)
    assert only_trims(source.replace(lost, ""), source, rules_version=1)


@pytest.mark.parametrize(
    ("amount", "changed"),
    [
        ("$2 billion", "$2 trillion"),
        ("$2 billion", "$2"),
        ("$2bn", "$2tn"),
        ("$2 billion", "€2 billion"),
        ("2%", "2"),
        ("-2 points", "2 points"),
    ],
)
def test_an_amount_keeps_its_scale_and_its_sign(amount, changed):
    source, rewriting = (f"The fund moved by {text} last year." for text in (amount, changed))
    assert not (is_faithful(rewriting, source) and only_trims(rewriting, source))


def test_the_freer_search_is_refused_with_what_to_do(refused, examples_folder):
    words = "summarize", examples_folder / "harbour-flood", "--model", "bart"
    assert "removed" in refused(*words, "--min_entailment", 0.5)


def test_an_edit_is_rewarded_once_and_punctuation_is_none(saved_model):
    tokenizer = load_tokenizer(saved_model("bart") / "tokenizer.json")
    rule = EditReward(2.0, tokenizer)

    def reward(text):
        state, total = rule.start([tokenizer.encode("the river in the town")]), 0
        for token in tokenizer.encode(text):
            total, state = total + rule.adjustment(state, token), rule.advance(state, token)
        return total

    assert (reward("the river, in the town."), reward("the river of a")) == (0, 2)


@pytest.mark.parametrize(
    ("reference", "target"),
    [
        ("Police said the driver fled the scene.", "Police said the driver fled the scene."),
        (
            "Police said the driver fled the scene, the Courier reports.",
            "Police said the driver fled the scene.",
        ),
        (SOURCE, None),
        ("Police said he fled the scene on Monday, leaving bags.", None),
        ("A van hit a wall outside the old school.", None),
    ],
)
def test_only_a_true_rewriting_is_trained_on(saved_model, reference, target):
    tokenizer = load_tokenizer(saved_model("bart") / "tokenizer.json")
    cluster = graphsum.Cluster("7", (f"Rain fell all day. {SOURCE}",), (reference,))
    pairs = [(*pair.documents, *pair.references) for pair in sentence_pairs(cluster, tokenizer)]
    assert pairs == ([(SOURCE, target)] if target else [])


def test_the_recipe_runs_and_keeps_the_sentences_that_it_cannot_rewrite(cli, saved_model, tmp_path):
    corpus = tmp_path / "corpus.jsonl"
    row = {"documents": [SOURCE], "summary": "Police said the driver fled the scene."}
    corpus.write_text(f"{json.dumps(row)}\n" * 3)
    tiny = ["--config=bart-rewriter", f"--encoder={saved_model('bart')}", "--max_para_len=40"]
    training = ["--max_tgt_len=40", "--max_out_len=40", "--frozen_layers=0", "--max_steps=1"]
    training += ["--checkpoints", tmp_path / "run", "--train_set"]
    cli("preprocess", corpus, *tiny, "--output", tmp_path / "clusters")
    cli("preprocess", corpus, *tiny, "--sentence_pairs=true", "--output", tmp_path / "pairs")
    refused = cli("train", *tiny, *training, tmp_path / "clusters")
    assert (refused.returncode, "--sentence_pairs true" in refused.stderr) == (2, True)
    trained = cli("train", *tiny, *training, tmp_path / "pairs")
    assert trained.returncode == 0, trained.stderr

    # The weights are random, so every rewriting fails its check.
    documents = ["The river rose above the old wall on Monday.", "Police closed the road to town."]
    summary = graphsum.Summarizer.load(tmp_path / "run").summarize(documents, 30)
    assert {(s.text, s.sources[0].document) for s in summary.sentences} == {
        (text, number) for number, text in enumerate(documents)
    }
