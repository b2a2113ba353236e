import numpy as np
import paddle
import pytest
from scipy.special import log_softmax, softmax

from graphsum.data import Example
from graphsum.inference.generator import SummaryGenerator
from graphsum.models.tan.equations import distracted, pagerank, transitions
from graphsum.models.tan.network import SentenceAttention
from graphsum.models.weights import build_model
from graphsum.settings.job import Settings
from graphsum.text import load_tokenizer


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype(np.float32)


def power_iteration(affinity, damping=0.9):
    walk, restart = softmax(affinity.astype(np.float64), 0), np.eye(len(affinity))[0]
    rank = restart
    for _ in range(400):
        rank = damping * walk @ rank + (1 - damping) * restart
    return rank


@pytest.mark.parametrize("scale", [0, 1, 1e4])
@pytest.mark.parametrize("count", [1, 2, 9])
@pytest.mark.parametrize(("flags", "damping"), [({}, 0.9), ({"pagerank_damping": 0.5}, 0.5)])
def test_attention_is_power_iteration_and_stays_finite(count, scale, flags, damping):
    settings = Settings(model_name="tan", hidden_size=4, distraction=False, **flags)
    attention = SentenceAttention(settings.model)
    attention.relation.weight.set_value(scale * normal(4, 4))
    topics, sentences = normal(1, 3, 4), normal(1, count + 2, 4)
    present = np.float32([np.arange(count + 2) < count])
    inputs = [paddle.to_tensor(x, stop_gradient=False) for x in (topics, sentences, present)]
    weights, _ = attention(*inputs, inputs[2])
    for topic, got in zip(topics[0], weights.numpy()[0], strict=True):
        nodes = np.vstack([topic, sentences[0, :count]])
        rank = power_iteration(nodes @ (scale * normal(4, 4)) @ nodes.T, damping)[1:] + 1e-9
        np.testing.assert_allclose(got, [*rank / rank.sum(), 0, 0], atol=1e-4)
    weights.square().sum().backward()
    assert np.isfinite(inputs[1].grad.numpy()).all()


def test_pageranks_gradient_is_that_of_finite_differences():
    affinity, probe = paddle.to_tensor(normal(5, 5), stop_gradient=False), normal(5)
    (pagerank(transitions(affinity), 0.9) * paddle.to_tensor(probe)).sum().backward()
    for place in np.ndindex(5, 5):
        step = np.zeros((5, 5))
        step[place] = 1e-4
        high, low = (power_iteration(normal(5, 5) + own) @ probe for own in (step, -step))
        assert float(affinity.grad[place]) == pytest.approx((high - low) / 2e-4, abs=1e-4)


def test_distraction_keeps_what_has_risen_or_else_the_rank():
    rank, before = [[0.5, 0.4, 0.1]] * 2, [[0.2, 0.3, 0.5], [0.5, 0.4, 0.1]]
    got = distracted(paddle.to_tensor(rank), paddle.to_tensor(before))
    np.testing.assert_allclose(got.numpy(), [[0.75, 0.25, 0], [0.5, 0.4, 0.1]], atol=1e-6)


@pytest.fixture
def decode(newsroom):
    """With a random model that ends a sentence every few tokens."""
    tokenizer = load_tokenizer(newsroom / "vocab.model")
    examples = [
        Example("", [np.arange(n, n + 5) for n in firsts], {"similarity": np.eye(len(firsts))})
        for firsts in ([20, 30, 40], [50])
    ]

    def run(**search):
        sizes = {
            "hidden_size": 16,
            "embedding_size": 8,
            "enc_word_layers": 1,
            "dec_graph_layers": 1,
        }
        lengths = {"min_out_len": 9, "max_out_len": 20, "len_penalty": 0, "block_trigram": False}
        settings = Settings(model_name="tan", initializer_range=1, **sizes, **lengths, **search)
        paddle.seed(0)
        model = build_model(settings.model, tokenizer)
        bias = np.full(tokenizer.size, -9, np.float32)
        bias[[*range(20, 25), *range(30, 35), *range(40, 45), *range(50, 55)]] = 0
        bias[[tokenizer.break_id, tokenizer.end_id]] = 1
        model.words.output_bias.set_value(bias)
        return model, examples, SummaryGenerator(model, tokenizer, settings)(examples)

    return run


@paddle.no_grad()
def test_the_sentence_search_scores_a_summary_as_the_model_does(decode):
    model, examples, found = decode(sentence_beam_size=2, beam_size=3)
    tokenizer = model.tokenizer
    assert all(tokenizer.break_id in best.ids and 9 <= len(best.ids) <= 20 for best in found)
    for example, best in zip(examples, found, strict=True):
        decoding, total = model.encode(model.read([example]).map(paddle.to_tensor)), 0
        ids = [tokenizer.start_id, *best.ids, tokenizer.end_id][:21]
        for step in range(len(ids) - 1):
            logits = decoding.step(paddle.to_tensor([[ids[step]]])).logits.numpy()[0, 0]
            logits[tokenizer.end_id] -= 1e4 * (step < 9)
            total += log_softmax(logits)[ids[step + 1]]
        assert best.score == pytest.approx(total, abs=1e-3)


def test_a_large_reward_makes_each_sentence_follow_a_source_sentence_of_its_own(decode):
    model, _, (best, _) = decode(sentence_beam_size=2, beam_size=22, bigram_reward=300)
    first, second, *_ = (best.ids[span] for span in model.tokenizer.sentences(best.ids))
    text = [" ".join(map(str, ids)) for ids in (first, second)]
    sources = [" ".join(map(str, range(n, n + 5))) for n in (20, 30, 40)]
    followed = [[own for own in sources if own in sentence] for sentence in text]
    assert len(followed[0]) == len(followed[1]) == 1
    assert followed[0] != followed[1]
