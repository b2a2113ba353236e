"""What the BART routes do with a sentence that fails. The verifier is a stand-in."""

import json
import shutil
from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphsum
from graphsum.commands import main
from graphsum.search import Hypothesis
from graphsum.summarizer import Source
from graphsum.text.words import count_words
from tests.stand_in_verifier import StandInVerifier

CHARGED = "Police charged Tom Hale with attempted murder after a fight in Tarn."
HELD = "A judge in Tarn held Tom Hale in jail until his trial."
HURT = "The fight in Tarn left a guard with a broken arm."
DOCUMENTS = [f"{CHARGED}\n{HELD}", f"{HURT}\nPolice said Tom Hale began the fight in Tarn."]
TRUE = "A judge in Tarn held Tom Hale."
FALSE = "Police charged Tom Hale with murder after a fight."
FALSE_AGAIN = "After a fight police charged Tom Hale with attempted robbery."
INVENTED = "Penguins adore warm pastry."


@pytest.fixture(scope="module")
def run(fine_tuning, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bart")
    assert main(["train", *fine_tuning("bart", folder, max_steps=1, max_para_len=44)]) == 0
    return folder


def writes(patch, *sentences):
    """Make every search find these sentences, with even attention. Returns what it will read."""
    from graphsum.inference.generator import SummaryGenerator

    read = []

    def decode(generator, examples, lengths):
        read.extend(text for example in examples for text in example.texts)
        ids = generator.tokenizer.encode(" ".join(sentences))
        sizes = [len(example.paragraphs) for example in examples]
        return [Hypothesis(ids, 0.0, np.full((len(ids), size), 1 / size)) for size in sizes]

    patch.setattr(SummaryGenerator, "decode", decode)
    return read


def texts(summary):
    return [sentence.text for sentence in summary.sentences]


def test_a_false_sentence_gives_way_to_its_source_once(run, monkeypatch):
    writes(monkeypatch, FALSE, TRUE, FALSE_AGAIN, INVENTED, "A judge held Tom Hale for years.")
    summary = graphsum.Summarizer.load(run, threads=1).summarize(DOCUMENTS)
    assert texts(summary) == [CHARGED, TRUE]
    assert summary.sentences[0].sources == (Source(0, 0),)


@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(
    written=st.lists(st.sampled_from([TRUE, FALSE, FALSE_AGAIN, INVENTED, HURT]), min_size=1),
    words=st.integers(13, 40),
)
def test_whatever_is_written_the_summary_is_true_whole_and_within_its_words(run, written, words):
    with pytest.MonkeyPatch.context() as patch:
        writes(patch, *written)
        summary = graphsum.Summarizer.load(run, threads=1).summarize(DOCUMENTS, words)
    assert 0 < count_words(summary.text) <= words
    assert len(set(texts(summary))) == len(summary.sentences)
    assert set(texts(summary)) <= {TRUE, *"\n".join(DOCUMENTS).splitlines()}


def test_a_language_that_cannot_be_checked_is_told_in_its_own_words(run, monkeypatch):
    source = "Le maire de la ville a fermé le pont et les écoles pour une semaine."
    writes(monkeypatch, "Le maire de la ville a fermé le pont.")
    summary = graphsum.Summarizer.load(run, threads=1).summarize([source])
    assert (summary.text, "only English" in summary.notice) == (source, True)


def test_a_rewriting_that_passes_the_guard_is_still_checked(run, monkeypatch):
    source = "The guard was attacked near the gate of the old mill."
    writes(monkeypatch, source.replace("was ", ""))
    rewriter = graphsum.Summarizer.load(run, rewrite_sentences=True, threads=1)
    assert rewriter.summarize([source]).text == source
    writes(monkeypatch, trimmed := "Police closed the old road.")
    assert rewriter.summarize(["Police closed the old road, which runs north."]).text == trimmed


def test_a_stored_rewriter_summarizes_under_the_present_rules(run, monkeypatch, tmp_path):
    stored = shutil.copytree(run / "step_1", tmp_path / "stored")
    header = json.loads((stored / "settings.json").read_text())
    header["settings"] |= {"rules_version": 1, "min_entailment": 0.5, "rewrite_sentences": True}
    (stored / "settings.json").write_text(json.dumps(header))
    writes(monkeypatch, "Mayor Ann Lund has closed the old road.")
    source = "Former Mayor Ann Lund has closed the old road."
    assert graphsum.Summarizer.load(stored, threads=1).summarize([source]).text == source


def test_the_speaker_stays_with_a_sentence_that_is_put_back(run, monkeypatch):
    turns = [
        "Ann: The roof of the school needs new tiles.",
        "Bo: The school cannot pay for a roof.",
    ]
    writes(monkeypatch, "The school can pay for a roof.")
    summary = graphsum.Summarizer.load(run, threads=1).summarize(["\n".join(turns * 2)])
    assert summary.text == turns[1]


def test_an_overturned_sentence_is_not_read_and_an_earlier_one_has_its_date(run, monkeypatch):
    old, side = "The Atlas launch is on 12 May.", "The Atlas team has hired two testers."
    new = "The Atlas launch has moved to 9 June."
    mails = [f"Date: 3 March 2025\n\n{old} {side}", f"Date: 20 March 2025\n\n{new}"]
    read = writes(monkeypatch, new, old, side)
    summary = graphsum.Summarizer.load(run, threads=1).summarize(mails)
    assert (side in " ".join(read), old in " ".join(read)) == (True, False)
    assert [(s.statement, s.as_of) for s in summary.sentences] == [
        (new, None),
        (side, date(2025, 3, 3)),
    ]
    assert summary.sentences[1].text.startswith("As of 3 March")


def test_verify_lists_what_its_model_finds_and_gives_each_sentence_its_support(monkeypatch):
    sides = ["The fight in Tarn began in the old inn.", "The fight in Tarn began in the new park."]
    documents = [f"{side}\n{CHARGED}" for side in sides]
    assert graphsum.Summarizer.load().summarize(documents).disagreements == ()

    def relations(verifier, pairs):
        return ["contradicts" if {*pair} == {*sides} else "" for pair in pairs]

    monkeypatch.setattr(StandInVerifier, "relations", relations)
    summary = graphsum.Summarizer.load(verify=True, compute_type="int8").summarize(documents)
    assert [[side.text for side in group] for group in summary.disagreements] == [sides]
    assert summary.is_verified
