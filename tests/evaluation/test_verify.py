"""With the real entailment model."""

import json
from types import SimpleNamespace

import pytest

from graphsum.evaluation.evidence import WINDOW, SourceIndex
from graphsum.extractive import sentences_of
from graphsum.summarizer import Sentence, Source
from graphsum.summarizer.extractive import Extractive
from graphsum.summarizer.summary import Summary

pytestmark = pytest.mark.slow

DOCUMENTS = [
    "A storm broke the Lissom dyke on Monday.\n\nFarmers moved 1,200 cattle to higher ground.",
    "The council has closed the village school until Friday. Nobody was hurt in the flood.",
]
CLAIMS = {
    "Farmers moved 1,200 cattle to higher ground.": True,
    "The village school has been shut by the council.": True,
    "Farmers moved 3,000 cattle to higher ground.": False,
    "Many people were hurt in the flood.": False,
    "Quantum pastry astonishes penguins.": False,
}


@pytest.fixture
def files(tmp_path):
    corpus, candidates = tmp_path / "corpus.jsonl", tmp_path / "candidates.txt"
    rows = ({"id": id_, "documents": DOCUMENTS, "summary": "A dyke broke."} for id_ in "ab")
    corpus.write_text("".join(json.dumps(row) + "\n" for row in rows))
    candidates.write_text(" ".join(CLAIMS) + "\n\n")
    return SimpleNamespace(corpus=corpus, candidates=candidates)


def test_each_sentence_gets_its_support_and_its_evidence(cli, files):
    result = cli("verify", files.corpus, "--candidates", files.candidates, "--json", "--threads", 1)
    first, empty = map(json.loads, result.stdout.splitlines())
    assert (first["id"], empty["id"], empty["sentences"]) == ("a", "b", [])
    sentences = first["sentences"]
    assert {s["text"]: s["support"] >= 0.5 for s in sentences} == CLAIMS
    assert [s["unsourced"] for s in sentences] == [[], [], ["3,000"], [], []]
    places = [[(x["document"], x["paragraph"]) for x in s["sources"][:1]] for s in sentences]
    assert places == [[(0, 1)], [(1, 0)], [(0, 1)], [(1, 0)], []]
    assert "3 of 5 sentences are doubtful" in result.stderr


def test_documents_serve_in_place_of_a_corpus(cli, refused, files, tmp_path):
    (tmp_path / "notes").mkdir()
    for number, text in enumerate(DOCUMENTS):
        (tmp_path / f"notes/{number}.txt").write_text(text)
    lines = cli("verify", tmp_path / "notes", "--candidates", files.candidates).stdout.splitlines()
    assert lines[0].startswith("1.00 Farmers moved 1,200 cattle to higher ground. [")
    assert "[?]" in lines[2]
    assert "no source has “3,000”" in lines[2]
    inside = tmp_path / "notes/0.txt"
    assert "would support itself" in refused("verify", tmp_path / "notes", "--candidates", inside)


def test_support_stands_beside_rouge(cli, refused, files):
    words = "evaluate", "--candidates", files.candidates, "--metrics", "support", "--references"
    report = json.loads(cli(*words, files.corpus, "--json").stdout)
    assert (report["support"], report["intervals"]["support"]) == (20, [0, 40])
    assert "|support:MoritzLaurer/DeBERTa" in report["signature"]
    assert "--sources" in refused(*words, files.candidates)


def test_summarize_marks_doubtful_sentences_everywhere(cli, files, monkeypatch, tmp_path):
    honest = Extractive.summarize

    def inventive(*arguments, **keywords):
        for summary in honest(*arguments, **keywords):
            sentences = tuple(Sentence(text, (Source(0, 0),)) for text in list(CLAIMS)[1:3])
            yield Summary(summary.id, sentences, summary.documents)

    monkeypatch.setattr(Extractive, "summarize", inventive)
    words, page = ("summarize", files.corpus, "--limit", 1, "--verify", "true"), tmp_path / "p.html"
    assert cli(*words, "--html", page).stdout == " ".join([*list(CLAIMS)[1:3], "[?]\n"])
    assert page.read_text().count('class="sentence doubtful"') == 1
    sentences = json.loads(cli(*words, "--json").stdout)["sentences"]
    assert [sentence["support"] >= 0.5 for sentence in sentences] == [True, False]


def test_evidence_is_found_anywhere_in_an_endless_sentence():
    words = [f"w{number}" for number in range(200)]
    index = SourceIndex(sentences_of([[" ".join(words)]]))
    for start in range(190):
        evidence = index.evidence(" ".join(words[start : start + 11]))
        assert evidence.shared_pairs == 1
        assert evidence.sentences[0][0].words <= WINDOW


def test_a_number_that_tokenising_took_apart_is_the_sources():
    index = SourceIndex(sentences_of([["About 3, 000 people ran 7. 5 miles."]]))
    assert not index.evidence("About 3,000 people ran.").lacked
