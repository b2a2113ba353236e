from dataclasses import replace

import numpy as np
import paddle
import pytest

import graphsum
from graphsum.data import open_dataset
from graphsum.data.batching import batch_sources, batch_targets
from graphsum.data.example import Example
from graphsum.models.graphsum.settings import GraphSumSettings
from graphsum.models.weights import build_model, get_weights, set_weights
from graphsum.text import load_tokenizer

BOTH = "similarity,topic"
SMALL = {"hidden_size": 16, "num_attention_heads": 2, "enc_word_layers": 1, "dec_graph_layers": 1}


def example(count, documents=()):
    graph = np.random.default_rng(count).random((count, count), np.float32)
    paragraphs = [np.arange(10, 13 + n, dtype=np.int32) for n in range(count)]
    graphs = {"similarity": graph, "topic": graph / 2}
    return Example("", paragraphs, graphs, np.arange(20, 26, dtype=np.int32), documents=documents)


def test_a_batch_says_which_document_each_paragraph_is_from():
    source = batch_sources([example(4, [0, 2, 2, 3]), example(2)], GraphSumSettings(max_para_num=3))
    assert source.documents.tolist() == [[0, 2, 2], [0, 0, -1]]


def test_one_shuffle_moves_every_graph():
    settings = GraphSumSettings(graph_type=BOTH, graph_control="shuffled")
    graphs = batch_sources([example(6)], settings).graphs
    assert (graphs["similarity"] == 2 * graphs["topic"]).all()
    assert (graphs["similarity"] != example(6).graphs["similarity"]).any()


@pytest.mark.parametrize("only", [{"graph_encoder": False}, {"graph_decoder": False}])
def test_a_graph_given_twice_doubles_its_bias(newsroom, only):
    tokenizer, cluster = load_tokenizer(newsroom / "vocab.model"), example(5)
    cluster = replace(cluster, graphs=dict.fromkeys(BOTH.split(","), cluster.graphs["topic"]))
    changes = {"graph_type": BOTH, "pos_win": 0.5}, {"pos_win": 0.5 / 2**0.5}, {"pos_win": 0.5}
    only = only | {"max_para_num": 5}  # or the central position lies past the last paragraph
    models = [build_model(GraphSumSettings(**SMALL, **only, **c), tokenizer) for c in changes]

    def log_probs(model):
        set_weights(model, get_weights(models[0]))
        model.eval()
        parts = model.read([cluster]), batch_targets([cluster], model.settings)
        return model.log_probs(*(part.map(paddle.to_tensor) for part in parts))[0].numpy()

    twice, doubled, once = map(log_probs, models)
    assert np.abs(twice - doubled).max() < 1e-5 < np.abs(twice - once).max()


def test_a_graph_function_in_a_file_sees_the_documents_in_workers_too(newsroom, tmp_path):
    (tmp_path / "my graph.py").write_text(
        "def same(paragraphs, documents):\n"
        "    return [[a == b for a in documents] for b in documents]\n"
    )
    flags = {"vocab_path": newsroom / "vocab.model", "graphs": "custom", "n_cpus": 2}
    function = f"{tmp_path}/my graph.py:same"
    graphsum.preprocess(newsroom / "dev.jsonl", tmp_path / "out", graph_function=function, **flags)
    for read in open_dataset(tmp_path / "out", "custom"):
        assert (read.graphs["custom"] == np.equal.outer(read.documents, read.documents)).all()


def test_a_graph_function_may_call_its_paragraphs_documents():
    graph = graphsum.build_graph(["a", "b"], lambda documents: np.ones((len(documents),) * 2))
    assert graph.all()
