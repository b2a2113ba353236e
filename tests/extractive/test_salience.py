import json
import random
import tracemalloc
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphsum
from graphsum.corpus import Cluster
from graphsum.extractive import Passage, salience
from graphsum.extractive.salience import Priors, rows_of
from graphsum.text.units import Units, pair_key, word_key

quick = settings(max_examples=40, deadline=None, derandomize=True)
texts = st.lists(st.sampled_from(["ab", "cd", "Ef", "7", "河", "."]), max_size=30).map(" ".join)


def story(number):
    """The reference has the sentence that both documents tell, wherever they put it."""
    draw = random.Random(number)
    told, *others = (
        " ".join("".join(draw.choices("bcdfghklm", k=6)) for _ in range(8)).capitalize() + "."
        for _ in range(9)
    )
    documents = [" ".join(draw.sample([told, *part], 5)) for part in (others[:4], others[4:])]
    return {"documents": documents, "summary": told}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("salience") / "train.jsonl"
    rows = [*map(story, range(40)), {"documents": ["…"], "summary": "Nothing to read."}]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def folder(corpus):
    from graphsum.commands import main

    flags = f"--train_set={corpus}", f"--checkpoints={corpus.parent / 'run'}", "--threads=1"
    assert main(["train", "--model_name=salience", *flags]) == 0
    return corpus.parent / "run"


def test_it_learns_what_references_keep_and_says_it_once(folder):
    summarizer = graphsum.Summarizer.load(folder)
    for unseen in map(story, range(100, 110)):
        assert summarizer.summarize(unseen["documents"], max_words=8).text == unseen["summary"]
        longer = summarizer.summarize(unseen["documents"], max_words=24)
        assert len(longer.sentences) == 3
        assert longer.text.count(unseen["summary"]) == 1


@pytest.mark.parametrize("documents", [["?!"], ["One"], ["", "河水涨了。桥关闭了。"]])
def test_odd_documents_give_a_summary(folder, documents):
    assert graphsum.Summarizer.load(folder).summarize(documents).text == documents[-1]


@quick
@given(texts, texts.filter(lambda text: any(map(str.isalnum, text))))
def test_the_labels_add_up_to_rouges_hits(reference, document):
    def ngrams(text):
        words = text.lower().replace(".", "").split()
        return Counter([*words, *pairwise(words)])

    priors = Priors.total([Priors.of_cluster([document], reference)])
    rows = rows_of([Passage(document, 0, 0)], priors, reference)
    assert rows.hits.sum() == (ngrams(document) & ngrams(reference)).total()


def test_a_training_clusters_features_do_not_depend_on_its_reference():
    others = [Priors.of_cluster(["the dam broke"], "the dam")] * 3
    features = [
        rows_of(
            [Passage("The dam broke today", 0, 0)],
            Priors.total([*others, Priors.of_cluster(["The dam broke today"], reference)]),
            reference,
        ).features
        for reference in ("the dam broke", "today")
    ]
    np.testing.assert_array_equal(*features)


def as_dict(priors):
    return dict(zip(priors.keys.tolist(), priors.counts.tolist(), strict=True))


@quick
@given(st.lists(st.tuples(texts.map("ab {}".format), texts), max_size=12), st.integers(1, 60))
def test_under_the_limit_the_counts_are_exact(clusters, at_once):
    parts = [Priors.of_cluster([document], reference) for document, reference in clusters]
    sums = {}
    for part in parts:
        for key, counts in zip(part.keys.tolist(), part.counts, strict=True):
            sums[key] = sums.get(key, 0) + counts
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(salience, "MERGED_AT_ONCE", at_once)
        total = Priors.total(parts[:7], parts[7:])
    wanted = [(key, sums[key].tolist()) for key in sorted(sums) if sums[key][0] >= 3]
    assert list(as_dict(total).items()) == wanted


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(salience, "MOST_UNITS", 2000)
    monkeypatch.setattr(salience, "MERGED_AT_ONCE", 500)


def test_over_the_limit_memory_stays_flat_and_common_units_keep_their_counts(small_limit):
    def parts():  # 400,000 units, or 8 MB, of which ten are in every cluster
        draw = np.random.default_rng(0)
        for _ in range(2000):
            keys = np.unique([*range(10), *draw.integers(10, 2**62, 200)]).astype(np.uint64)
            yield Priors(keys, np.ones((len(keys), 3), np.int32))

    next(parts())  # NumPy imports at first use
    tracemalloc.start()
    total = Priors.total(parts())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 500_000
    assert as_dict(total) == {key: [2000] * 3 for key in range(10)}


def test_over_the_limit_a_sampled_cluster_can_leave_out_its_own_share(small_limit, monkeypatch):
    """Were its share forgotten, taking it out would make a count that tells its answer."""
    monkeypatch.setattr(salience, "SAMPLE_CHARACTERS", 20_000)
    monkeypatch.setattr(salience, "TREES", 1)
    rows = [story(number) for number in range(150)]
    rows += [row | {"summary": "Other words."} for row in rows[:10] for _ in range(4)]
    boosted = []

    def watched(sentences, priors, reference):
        boosted.append(rows_of(sentences, priors, reference))
        return boosted[-1]

    monkeypatch.setattr(salience, "rows_of", watched)
    clusters = [Cluster("", tuple(row["documents"]), (row["summary"],)) for row in rows]
    salience.fit(clusters, threads=1, seed=0)
    assert np.nanmin(np.concatenate([each.features for each in boosted])) >= 0


def test_the_keys_that_models_store_stay_the_same():
    dams, broke = word_key("Dams"), word_key("broke")
    assert dams == word_key("dam") == 5976015015312233804
    assert Units.of(["Dams broke"]).keys.tolist() == [dams, broke, pair_key(dams, broke)]


def test_a_damaged_or_newer_file_is_refused(folder, refused, tmp_path, examples_folder):
    whole = (folder / salience.FILE).read_bytes()
    newer = whole.replace(b'"salience_version":"1"', b'"salience_version":"2"')
    broken = {"cut": whole[:-9], "zeroed": whole[:-64] + bytes(64), "newer": newer}
    for name, content in broken.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / salience.FILE).write_bytes(content)
        message = refused(
            "summarize", examples_folder / "harbour-flood", "--model", tmp_path / name
        )
        assert ("upgrade it" if name == "newer" else "cut or damaged") in message


def test_mistakes_name_their_remedy(folder, corpus, refused):
    train = "train", "--model_name", "salience"
    assert "--train_set" in refused(*train)
    assert "holds a trained model" in refused(
        *train, "--train_set", corpus, "--checkpoints", folder
    )
    assert "use `summarize --model`" in refused("infer", "--init_checkpoint", folder)
