"""The selector: what it reads of a graph, what it learns, and the commands that use it."""

import json
import shutil
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import paddle
import pytest

import graphsum
from graphsum.data import open_dataset
from graphsum.data.batching import batch_sources, batch_targets
from graphsum.data.example import Example
from graphsum.extractive import Passage
from graphsum.models.selector import equations
from graphsum.models.selector.choosing import chosen_paragraphs, chosen_passages
from graphsum.models.selector.settings import SelectorSettings
from graphsum.models.weights import build_model
from graphsum.settings.data import ParagraphSettings
from graphsum.summarizer.selector import composed
from graphsum.text import load_tokenizer

pytestmark = pytest.mark.slow

SETTINGS = SelectorSettings(model_name="graphsum-selector", hidden_size=16, enc_word_layers=1)
DOCUMENTS = [
    "The council closed the bridge on Monday after a flood. Engineers found cracks in two piers.",
    "A flood has closed the town's bridge, the council said. Buses will go round by the ring road.",
]


def random_example(seed, sentences):
    random = np.random.default_rng(seed)
    paragraphs = [random.integers(20, 25, random.integers(1, 9)) for _ in range(sentences)]
    graphs = {"similarity": random.random((sentences, sentences), np.float32)}
    documents = sorted(random.integers(0, 3, sentences).tolist())
    return Example("", paragraphs, graphs, random.integers(20, 25, 5 + seed), documents=documents)


def tensors(examples):
    parts = batch_sources(examples, SETTINGS), batch_targets(examples, SETTINGS)
    return [part.map(paddle.to_tensor) for part in parts]


@pytest.fixture(scope="module")
def run(tiny, tmp_path_factory):
    from graphsum.commands import main

    folder = tmp_path_factory.mktemp("selector") / "run"
    own = {"model_name": "graphsum-selector", "max_steps": 40, "max_out_words": 20}
    assert main(["train", *tiny(folder, **own)]) == 0
    return folder


def test_strengths_tell_documents_apart_and_ignore_the_diagonal():
    graph = paddle.to_tensor([[[1, 0.25, 0.64], [0.25, 1, 0], [0.64, 0, 1]]])
    found = equations.strengths(graph, paddle.to_tensor([[0, 0, 1]]))[0].numpy()
    np.testing.assert_allclose(found[:, 1], [0.8, 0, 0.8], atol=1e-6)
    np.testing.assert_allclose(found[:, 3], [0.5, 0.5, 0], atol=1e-6)
    np.testing.assert_allclose(found[:, 6], [0, 0.64, 0], atol=1e-6)


def test_overlaps_count_the_bigrams_of_the_reference():
    examples = [random_example(seed, 1 + seed) for seed in range(6)]
    starts_word = paddle.to_tensor(np.arange(30) != 24, "float32")
    hits, bigrams = equations.overlaps(*tensors(examples), starts_word)
    for row, example in enumerate(examples):
        pairs = [[pair for pair in pairwise(ids) if pair[1] != 24] for ids in example.paragraphs]
        wanted, padding = set(pairwise(example.target)), [0] * (6 - len(pairs))
        assert bigrams[row].tolist() == [*map(len, pairs), *padding]
        assert hits[row].tolist() == [sum(p in wanted for p in own) for own in pairs] + padding


def test_scores_follow_the_graph_control_and_not_the_batch(newsroom):
    paddle.seed(0)
    model = build_model(SETTINGS, load_tokenizer(newsroom / "vocab.model"))
    model.score.weight.set_value(paddle.randn([16, 1]) / 4)
    model.eval()
    example = random_example(0, 5)
    alone = model.expected_overlaps(example)
    batched = model.logits(tensors([random_example(1, 9), example])[0])[1, :5]
    np.testing.assert_allclose(paddle.nn.functional.sigmoid(batched).numpy(), alone, atol=1e-5)
    model.settings = SETTINGS.model_copy(update={"graph_control": "shuffled"})
    assert not np.allclose(model.expected_overlaps(example), alone, atol=1e-3)


def test_the_choice_takes_the_best_that_fit_and_no_copy():
    texts = ["Rain fell all day.", "The dam broke early.", "The dam broke early.", "Cows ran away."]
    sentences = [Passage(text, number, 0) for number, text in enumerate(texts)]
    overlaps = np.array([0.1, 0.5, 0.4, 0.3])
    for budget, chosen in {7: [1, 3], 100: [0, 1, 3], 1: [1]}.items():
        assert chosen_passages(sentences, overlaps, [4, 4, 4, 3], budget) == chosen


def test_a_short_remark_does_not_fill_a_summary():
    texts = [
        "The council closed the bridge on Monday after a flood.",
        "Buses will go round by the ring road until June.",
    ]
    texts += [
        "Nobody saw trouble coming.",
        "Engineers found deep cracks in two of the stone piers.",
    ]
    sentences = [Passage(text, 0, place) for place, text in enumerate(texts)]
    told = [s.text for own in composed(sentences, np.full(4, 0.3), 100) for s in own]
    assert told == [*texts[:2], texts[3]]


def test_a_paragraph_has_the_scores_of_its_own_sentences(newsroom):
    texts = [
        "Rain fell. It was cold.",
        "The dam broke. The dam was old.",
        "Cows ran.",
        "A dam leaks.",
    ]
    paragraphs = list(map(Passage, texts, [0, 0, 2, 2], [0, 1, 0, 1]))
    model = SimpleNamespace(
        tokenizer=load_tokenizer(newsroom / "vocab.model"),
        expected_overlaps=lambda example: np.array([0.9 * ("dam" in t) for t in example.texts]),
    )
    settings = ParagraphSettings(paragraph_rule="one_sentence")
    assert chosen_paragraphs(model, settings, paragraphs, 2) == [1, 3]


def test_it_chooses_what_a_graphsum_reads_and_the_checkpoint_holds_it(
    run, cli, refused, tiny, newsroom, tmp_path
):
    corpus, ranker, shards = tmp_path / "corpus.jsonl", tmp_path / "ranker", tmp_path / "shards"
    documents = [text.replace(". ", ".\n\n") for text in DOCUMENTS]
    corpus.write_text(json.dumps({"documents": documents, "summary": DOCUMENTS[0]}))
    assert cli("ranker", run, "--output", ranker).returncode == 0
    flags = "--paragraph_choice=learned", "--max_para_num=3", "--ranker", ranker
    cli("preprocess", corpus, *flags, "--vocab_path", newsroom / "vocab.model", "--output", shards)
    [example] = open_dataset(shards)
    assert len(example.texts) == 3
    assert example.texts == sorted(example.texts, key=" ".join(DOCUMENTS).index)

    ranker.unlink()
    writer = tmp_path / "writer"
    sets = {"train_set": shards, "dev_set": shards, "test_set": shards, "max_para_num": 3}
    assert cli("train", *tiny(writer, max_steps=1, **sets)).returncode == 0
    shutil.rmtree(shards)
    assert cli("summarize", corpus, "--model", writer).returncode == 0
    assert "is no selector" in refused("ranker", writer, "--output", ranker)
    assert "--vocab_path" in refused("ranker", corpus, "--output", ranker)


def test_it_learns_and_infer_writes_its_choice(run, cli, newsroom, metrics, tmp_path):
    losses = [line["loss"] for line in metrics(run)]
    assert np.mean(losses[-6:]) < np.mean(losses[:6])
    flags = "--init_checkpoint", run, "--test_set", newsroom / "test", "--decode_path", tmp_path
    assert cli("infer", *flags).returncode == 0
    lines = (tmp_path / "test_final_preds.jsonl").read_text().splitlines()
    assert [bool(json.loads(line)["ids"]) for line in lines] == [n != 2 for n in range(7)]
    refused = cli("infer", *flags, "--n_best", 2)
    assert refused.returncode
    assert "no decoder" in refused.stderr


@pytest.mark.parametrize("graph", [None, np.eye(2), lambda texts: np.eye(len(texts))])
def test_summarize_quotes_the_documents(run, graph):
    summary = graphsum.Summarizer.load(run).summarize(DOCUMENTS, 25, graph=graph)
    assert 0 < len(summary.text.split()) <= 25
    assert not summary.notice
    assert all(s.text in DOCUMENTS[s.sources[0].document] for s in summary.sentences)


def test_its_summaries_are_as_long_as_its_references(tiny, cli, newsroom, tmp_path):
    assert (
        cli("train", *tiny(tmp_path, model_name="graphsum-selector", max_steps=1)).returncode == 0
    )
    references = [c.references[0] for c in graphsum.read_corpus(newsroom / "train.jsonl")]
    usual = round(np.percentile([len(text.split()) for text in references], 75))
    stored = json.loads((tmp_path / "step_1/settings.json").read_text())["settings"]
    assert stored["max_out_words"] == usual
    assert len(graphsum.Summarizer.load(tmp_path).summarize(DOCUMENTS).text.split()) <= usual


def test_it_takes_more_sentences_than_the_network_reads(run):
    long = [
        " ".join(f"{text} Pier {n} was built in {1900 + n}." for n in range(30))
        for text in DOCUMENTS
    ]
    assert 20 < len(graphsum.Summarizer.load(run).summarize(long, 60).text.split()) <= 60


def test_the_latest_document_is_told_first(run):
    dated = [
        f"Date: {day} March 2024\n\n{text}" for day, text in zip((4, 9), DOCUMENTS, strict=True)
    ]
    sentences = graphsum.Summarizer.load(run).summarize(dated, 100).sentences
    assert sentences[0].sources[0].document == 1
    assert all(bool(s.as_of) == (s.sources[0].document == 0) for s in sentences)


def test_what_it_cannot_do_is_said(run):
    summarizer = graphsum.Summarizer.load(run)
    with pytest.raises(graphsum.UserError, match="no query"):
        summarizer.summarize(DOCUMENTS, query="buses")
    assert "cannot read" in summarizer.summarize(["Мост закрыли в понедельник из-за воды."]).notice
