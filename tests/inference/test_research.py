"""n best, sampling, and the scores of given summaries."""

import csv
import json
from collections import Counter
from types import SimpleNamespace

import numpy as np
import paddle
import pytest

import graphsum
from graphsum.data import Example, open_dataset
from graphsum.inference.generator import SummaryGenerator
from graphsum.models.start import start_paddle
from graphsum.models.weights import build_model
from graphsum.search import BeamSearch
from graphsum.search.walks import Sample
from graphsum.settings.job import Settings
from graphsum.text.tokenizer import WordRole

END = 1
VOCABULARY = SimpleNamespace(size=8, start_id=0, end_id=END, pad_id=2, break_id=3)
VOCABULARY.word_roles = lambda: [WordRole.STARTS] * VOCABULARY.size
TINY = {"hidden_size": 16, "num_attention_heads": 2, "enc_word_layers": 1, "dec_graph_layers": 2}
TINY |= {"initializer_range": 0.2, "embedding_size": 8, "max_para_num": 6, "enc_graph_layers": 1}
SEARCH = {"beam_size": 4, "min_out_len": 3, "max_out_len": 7, "block_trigram": False}
BART = {"model_type": "bart", "vocab_size": VOCABULARY.size, "hidden_size": 16}
BART |= {"num_attention_heads": 2, "intermediate_size": 32}
BART |= {"num_hidden_layers": 1, "decoder_layers": 2}
SYSTEMS = {
    "graphsum": {},
    "copying": {"copy_mechanism": True, "min_out_share": 0.5},
    "flat": {"model_name": "flat"},
    "hierarchical": {"model_name": "hierarchical"},
    "dmca": {"model_name": "dmca", "max_src_len": 24, "block_size": 16},
    "pointer": {"model_name": "pointer"},
    "himap": {"model_name": "himap"},
    "tan": {"model_name": "tan"},
    "bart": {"model_name": "graphsum-bart", "encoder_config": BART},
}


@pytest.mark.parametrize("system", SYSTEMS)
def test_scoring_a_summary_gives_the_sum_that_the_search_made(system):
    start_paddle(use_cuda=False, threads=1)
    paddle.seed(0)
    settings, random = Settings(**TINY | SEARCH | SYSTEMS[system]), np.random.default_rng(0)
    generator = SummaryGenerator(build_model(settings.model, VOCABULARY), VOCABULARY, settings)
    examples = [
        Example(
            "",
            [random.choice([END, *range(4, 8)], length) for length in lengths],
            {"similarity": random.random((len(lengths),) * 2, np.float32)},
        )
        for lengths in ([5, 2, 7], [3], [4, 4, 1, 6], [2, 2])
    ]
    beams, samples = generator.n_best(examples, 4), generator.sample(examples, range(4), 8)
    assert [beam[0].ids for beam in beams] == [best.ids for best in generator(examples)]
    found = [
        (example, one)
        for example, beam, drawn in zip(examples, beams, samples, strict=True)
        for one in beam + drawn
    ]
    assert {len(one.ids) == 7 for _, one in found} == {True, False}  # both cut and finished
    tokens = [[*one.ids, END][:7] for _, one in found]
    scores = generator.score([example for example, _ in found], tokens)
    for (_, one), own, scored in zip(found, tokens, scores, strict=True):
        searched = one.score * ((5 + len(own)) / 6) ** settings.len_penalty
        assert (scored.ids, scored.tokens) == (one.ids, len(own))
        assert (scored.log_prob, scored.score) == pytest.approx((searched, one.score), abs=1e-4)


def sample_from(shares, seed, steps=1, **values):
    settings = Settings(**{"block_trigram": False, **values})
    search = BeamSearch(settings, VOCABULARY)
    sample = Sample(search, search.first_nodes([[]], (), settings.min_out_len)[0], settings, [seed])
    for _ in range(steps):
        sample.advance(np.log(shares), np.zeros(1))
    return tuple(sample.written)


@pytest.mark.parametrize(
    ("values", "weights"),
    [
        ({}, [2, 4, 1, 3]),
        ({"sampling_temperature": 0.5}, [4, 16, 1, 9]),
        ({"sampling_top_k": 2}, [0, 4, 0, 3]),
        ({"sampling_top_p": 0.75}, [2, 4, 0, 3]),
        ({"min_out_len": 1}, [2, 0, 1, 3]),
    ],
)
def test_ids_are_drawn_in_proportion(values, weights):
    counts = Counter(sample_from([0.2, 0.4, 0.1, 0.3], seed, **values)[0] for seed in range(600))
    assert set(counts) == set(np.flatnonzero(weights))
    shares = [counts[token] / 600 for token in range(4)]
    assert shares == pytest.approx(np.divide(weights, sum(weights)), abs=0.05)


def test_a_sample_keeps_to_the_rules():
    shares, values = [0.01, 0.01, 0.08, 0.9], {"sampling_top_k": 1, "min_out_len": 9}
    assert sample_from(shares, 0, 4, **values) == (3, 3, 3, 3)
    assert sample_from(shares, 0, 4, **values, block_trigram=True) == (3, 3, 3, 2)


def test_a_sample_has_no_id_by_which_a_model_pads_its_vocabulary():
    shares = [0.001] * (VOCABULARY.size - 1) + [0.1, 0.893]
    assert sample_from(shares, 0, 2, sampling_top_k=1) == (7, 7)


@pytest.fixture
def infer(trained, tmp_path):
    """The rows that it writes into tmp_path / folder."""

    def run(folder="out", **flags):
        flags = {"threads": 1, "use_cuda": False, "report_rouge": False, **flags}
        graphsum.infer(init_checkpoint=trained, decode_path=tmp_path / folder, **flags)
        lines = (tmp_path / folder / "test_final_preds.jsonl").read_text().splitlines()
        return list(map(json.loads, lines))

    return run


def column(rows, name):
    return [row[name] for row in rows]


def drawn(rows):
    return [column(row["hypotheses"], "ids") for row in rows]


def test_n_best_adds_the_beam_and_changes_nothing_else(infer):
    plain, rows = infer(), infer(n_best=3)
    beams = [row.pop("hypotheses") for row in rows]
    assert rows == plain
    assert [len({tuple(one["ids"]) for one in beam}) for beam in beams] == [3, 3, 1, 3, 3, 3, 3]
    for row, beam in zip(rows, beams, strict=True):
        assert {"id": row["id"], **beam[0]} == row
        assert column(beam, "score") == sorted(column(beam, "score"), reverse=True)


def test_samples_depend_on_the_seed_alone(infer, monkeypatch):
    flags = {"sampling": True, "n_best": 4, "seed": 5}
    expected = drawn(infer(**flags))
    assert len(set(map(tuple, expected[0]))) == 4
    assert drawn(infer(**flags, decode_batch_size=1, limit=4)) == expected[:4]
    real, calls = SummaryGenerator.sample, []

    def interrupted_once(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(SummaryGenerator, "sample", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        infer(**flags, decode_batch_size=2)
    for change in ({"seed": 6}, {"sampling_temperature": 0.3}, {"n_best": 2}):
        assert all(own == [[]] or own not in expected for own in drawn(infer(**flags | change)))
    assert drawn(infer(**flags)) == expected
    assert len(calls[-1][1]) == 5


@pytest.mark.slow
def test_workers_change_no_sample(infer):
    flags = {"sampling": True, "n_best": 2, "sampling_top_p": 0.9}
    assert drawn(infer(**flags, workers=2)) == drawn(infer(**flags))


@pytest.mark.parametrize("flags", [{"n_best": 2}, {"sampling": True}])
def test_what_infer_wrote_is_scored_by_its_ids(infer, tmp_path, flags):
    decoded, scored = infer("first", **flags), infer(candidates=tmp_path / "first")
    for name in ("id", "summary", "ids"):
        assert column(scored, name) == column(decoded, name)
    assert column(scored, "score") == pytest.approx(column(decoded, "score"), abs=1e-4)
    assert column(scored, "tokens") == [
        min(len(ids) + 1, 12) if ids else 0 for ids in column(decoded, "ids")
    ]


def test_references_in_any_form_score_the_loss(infer, trained, newsroom, tmp_path):
    examples = list(open_dataset(newsroom / "dev"))
    (tmp_path / "a.txt").write_text("".join(x.references[0] + "\n" for x in examples))
    with (tmp_path / "b.csv").open("w") as file:
        csv.writer(file).writerows(
            [("id", "mine"), *((x.id, *x.references) for x in examples[::-1])]
        )
    stale = [{"summary": x.references[0], "ids": [7, 9 * 10**n]} for n, x in enumerate(examples)]
    (tmp_path / "c.jsonl").write_text("\n".join(map(json.dumps, stale)))
    flags = {"test_set": newsroom / "dev", "min_out_len": 0, "max_out_len": 64}
    rows = infer(candidates=tmp_path / "a.txt", **flags)
    assert column(rows, "ids") == [x.target[1:-1].tolist() for x in examples]
    assert infer(candidates=tmp_path / "b.csv", candidate_column="mine", **flags) == rows
    assert infer(candidates=tmp_path / "c.jsonl", **flags) == rows
    loss = graphsum.infer(
        init_checkpoint=trained, do_dec=False, label_smooth_eps=0, threads=1, **flags
    ).loss
    mean = sum(column(rows, "log_prob")) / sum(column(rows, "tokens"))
    assert -mean == pytest.approx(loss, abs=1e-4)


def test_a_candidate_under_min_out_len_may_end(infer, tmp_path):
    (tmp_path / "short.txt").write_text("the\n\n")
    rows = infer(candidates=tmp_path / "short.txt", limit=2, min_out_len=9)
    assert rows[1]["tokens"] == 1
    assert all(-50 < row["log_prob"] < 0 for row in rows)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--n_best 4", "over beam_size 3"),
        ("--n_best 2 --do_dec false", "cannot go with do_dec"),
        ("--n_best 2 --rewrite_sentences true", "--rewrite_sentences false"),
        ("--sampling_top_k 3", "--sampling true"),
        ("--sampling true --sampling_top_p 0", "sampling_top_p cannot be"),
        ("--sampling true --bigram_reward 2", "--bigram_reward 0"),
        ("--candidates long.txt --n_best 2", "cannot go with n_best"),
        ("--candidates long.txt --sampling true", "cannot go with sampling"),
        ("--candidates long.txt", "long.txt has 1"),
        ("--candidates long.txt --limit 1", "line 1: "),
        ("--candidates absent.txt", "absent.txt"),
    ],
)
def test_what_cannot_work_is_refused(refused, trained, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "long.txt").write_text("the storm " * 60)
    assert message in refused("infer", "--init_checkpoint", trained, *words.split())


def test_scores_do_not_replace_their_candidates(infer, refused, trained, tmp_path):
    infer()
    words = "--init_checkpoint", trained, "--decode_path", tmp_path / "out"
    assert "another --decode_path" in refused("infer", *words, "--candidates", tmp_path / "out")


def test_the_perl_scorer_gives_what_evaluate_does(perl, cli, trained, newsroom, tmp_path):
    scores = graphsum.infer(
        init_checkpoint=trained, decode_path=tmp_path, scorer="perl", threads=1
    ).scores
    words = "--candidates", tmp_path, "--references", newsroom / "test.jsonl", "--scorer", "perl"
    expected = json.loads(cli("evaluate", *words, "--json").stdout)
    for name in ("rouge1", "rougeLsum", "signature"):
        assert scores[name] == expected[name]


def test_a_missing_perl_is_found_before_decoding(refused, trained, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    words = "--init_checkpoint", trained, "--decode_path", tmp_path / "out", "--scorer", "perl"
    assert "--scorer perl needs" in refused("infer", *words)


def test_train_refuses_what_its_decoding_would_before_it_trains(refused, tiny, tmp_path):
    flags = tiny(tmp_path / "run", do_test=True, n_best=99, decode_path=tmp_path)
    assert "n_best 99 is over beam_size" in refused("train", *flags)
    assert not list(tmp_path.glob("run/step_*"))
