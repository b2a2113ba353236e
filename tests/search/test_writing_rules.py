"""With a vocabulary like the release's, and with one like BART's."""

from types import SimpleNamespace

import numpy as np
import paddle
import pytest
import tokenizers

from graphsum.corpus.newsroom import generate_stories
from graphsum.evaluation.splitting import unmarked
from graphsum.inference.revision import revised
from graphsum.search import BeamSearch, Hypothesis
from graphsum.search.constraints import SourceSpecifics, WholeSentences, WholeWords
from graphsum.search.salience import WORD_COST, SalienceReward
from graphsum.settings.job import Settings
from graphsum.settings.presets import resolve
from graphsum.settings.search import SearchSettings
from graphsum.text import load_tokenizer, train_vocabulary
from graphsum.text.specifics import Specifics
from graphsum.text.units import pair_key, word_key

SOURCE = (
    'The flood at Zyxwold cost 1,200 homes and 3.5 days. Mayor Quibble said "we will build the '
    'bridge again". The storm closed two roads.'
)


@pytest.fixture(scope="module", params=["pieces", "bytes"])
def tokenizer(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vocabulary")
    texts = [text for story in generate_stories(30, 0) for text in story.cluster.documents]
    texts += [SOURCE, 'we will build "the road" again and again 0123456789'] * 2
    if request.param == "pieces":
        train_vocabulary(texts, folder / "vocab.model", 250)
        return load_tokenizer(folder / "vocab.model")
    pieces = tokenizers.ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    pieces.train_from_iterator(texts, 500, 3, show_progress=False, special_tokens=special)
    pieces.save(str(folder / "tokenizer.json"))
    return load_tokenizer(folder / "tokenizer.json")


def total(rule, tokenizer, ids):
    state, summed = rule.advance(rule.start([tokenizer.encode(SOURCE)], ()), tokenizer.start_id), 0
    for token in ids:
        summed, state = summed + rule.adjustment(state, token), rule.advance(state, token)
    return summed


@pytest.mark.parametrize(
    ("rule", "text", "allowed"),
    [
        *((rule, SOURCE, True) for rule in (WholeWords, WholeSentences, SourceSpecifics)),
        (WholeWords, "The storm cost Quibble the bridge.", True),
        (WholeWords, "The flood at Zyxw cost homes.", False),
        (WholeWords, "The flood at Zyxwible.", False),
        (WholeWords, ". The flood cost homes.", False),
        (WholeSentences, "The storm closed the", False),
        (WholeSentences, 'Quibble said "we will build.', False),
        (SourceSpecifics, 'It cost 1,200. "Build the bridge," he said of 2 roads.', True),
        (SourceSpecifics, "It cost 1,2 homes.", False),
        (SourceSpecifics, "It cost 120.", False),
        (SourceSpecifics, "It took 3 days.", False),
        (SourceSpecifics, "It closed six roads.", False),
        (SourceSpecifics, 'He said "we will build again".', False),
        (SourceSpecifics, 'He said "the brid".', False),
    ],
)
def test_what_a_rule_allows(tokenizer, rule, text, allowed):
    assert (total(rule(tokenizer), tokenizer, tokenizer.encode_summary(text)[1:]) == 0) == allowed


def test_a_name_must_be_the_sources_where_capitals_tell(tokenizer):
    ids = tokenizer.encode_summary("Later, mayor Tarn spoke.")[1:]
    has_capitals = "T" in tokenizer.decode(ids)
    assert (total(SourceSpecifics(tokenizer), tokenizer, ids) < 0) == has_capitals


def test_a_summary_cannot_begin_inside_a_word(tokenizer):
    assert total(WholeWords(tokenizer), tokenizer, tokenizer.encode("Zyxwold")[-1:]) < 0


def test_the_rewards_add_up_to_the_expected_hits_however_words_are_cut(tokenizer):
    the, name = word_key("the"), word_key("Zyxwold")
    expected = {the: [0.9, 0.5], name: [0.7], pair_key(the, name): [0.25]}
    model = SimpleNamespace(expectations=lambda passages: expected)
    ids = tokenizer.encode_summary("The Zyxwold, the zyxwold. The end")[1:]
    hits = 0.9 + 0.5 + 0.7 + 0.25
    assert total(SalienceReward(model, 2, tokenizer), tokenizer, ids) == pytest.approx(
        2 * (hits - 6 * WORD_COST)
    )


class Babbler:
    """It mostly continues the source, and sometimes prefers any other id."""

    def __init__(self, tokenizer, seed):
        self.size, self.random = tokenizer.size, np.random.default_rng(seed)
        self.source = np.array(tokenizer.encode_summary(SOURCE))

    def step(self, tokens):
        logits = self.random.normal(size=(*tokens.shape, self.size)).astype("float32")
        for beam, token in enumerate(tokens.numpy()[0]):
            logits[0, beam, self.source[1:][self.source[:-1] == token]] += 3
        return paddle.to_tensor(logits), paddle.zeros([*tokens.shape, 1])

    def reorder(self, parents, clusters):
        pass


@pytest.mark.usefixtures("each_kernel_form")
def test_whatever_a_model_prefers_it_invents_no_number_or_quotation(tokenizer):
    def inventions(**rules):
        settings = SearchSettings(min_out_len=40, max_out_len=60, block_trigram=False, **rules)
        search, source = BeamSearch(settings, tokenizer), [tokenizer.encode(SOURCE)]
        texts = [tokenizer.decode(search(Babbler(tokenizer, s), [source])[0].ids) for s in range(8)]
        lacked = Specifics([SOURCE]).lacked
        # The cut may fall inside the last word.
        return [
            x for text in texts for x in lacked(unmarked(text).rpartition(" ")[0]) if x[0] != "name"
        ]

    assert inventions()
    assert not inventions(source_specifics=True)


@pytest.mark.usefixtures("each_kernel_form")
def test_the_least_length_follows_the_input(tokenizer):
    def step(tokens):
        logits = paddle.zeros([*tokens.shape, tokenizer.size])
        logits[..., tokenizer.end_id] = 50
        return logits, paddle.zeros([*tokens.shape, 1])

    eager_to_end = SimpleNamespace(step=step, reorder=lambda *_: None)
    search = BeamSearch(SearchSettings(min_out_len=9, min_out_share=0.5), tokenizer)
    found = search(eager_to_end, [[[20] * 6], [[20] * 8, [21] * 4], [[20] * 99]])
    assert [len(best.ids) for best in found] == [3, 6, 9]


def test_revision_drops_repeats_fragments_and_doubtful_statements(tokenizer):
    kept = ["The storm closed two roads.", 'Quibble said "we will build. The bridge again."']
    dropped = "Two roads closed. The flood cost days. Homes , , , , , again."
    text = f"{kept[0]} {dropped} {kept[1]} The mayor said the"
    ids = tokenizer.encode_summary(text)[1:-1]
    settings = SearchSettings(whole_sentences=True, drop_repeats=True)
    best = revised(
        Hypothesis(ids, 0.0, np.array(ids)[:, None]),
        tokenizer,
        settings,
        lambda statement: "days" not in statement,
    )
    assert best.ids == tokenizer.encode_summary(" ".join(kept))[1:-1]
    assert best.attention[:, 0].tolist() == best.ids


@pytest.mark.parametrize(
    "debris",
    ['The mayor said " " " " and vowed to go.', "The storm , , closed it.", 'It is " . " now.'],
)
def test_a_sentence_with_debris_is_dropped(tokenizer, debris):
    sound = 'The mayor said "we will build it." "It is late," he said.'
    ids = tokenizer.encode_summary(f"{sound} {debris}")[1:-1]
    settings, attention = SearchSettings(whole_sentences=True), np.zeros((len(ids), 1))
    best = revised(Hypothesis(ids, 0.0, attention), tokenizer, settings, lambda _: True)
    assert best.ids == tokenizer.encode_summary(sound)[1:-1]


@pytest.mark.parametrize("padding", ["the , the the , ,", "themselves again", ""])
def test_a_summary_without_a_whole_sentence_loses_its_padding(tokenizer, padding):
    ids = tokenizer.encode(f"The mayor closed {padding}".strip())
    settings, attention = SearchSettings(whole_sentences=True), np.zeros((len(ids), 1))
    best = revised(Hypothesis(ids, 0.0, attention), tokenizer, settings, lambda _: True)
    assert best.ids == tokenizer.encode("The mayor closed")


def test_a_preset_gives_no_new_rules_to_a_checkpoint_from_before_them():
    flags, stored = {"config": "multinews-cpu"}, {"beam_size": 5}
    assert resolve(Settings, flags).whole_words
    assert not resolve(Settings, flags, stored, kept={"whole_words"}).whole_words
    assert resolve(Settings, flags, stored | {"whole_words": False}).whole_words
    assert resolve(Settings, flags | {"whole_words": True}, stored).whole_words


@pytest.mark.parametrize("tokenizer", ["bytes"], indirect=True)
@pytest.mark.parametrize(("version", "allowed"), [(1, False), (2, True)])
def test_a_summary_may_end_after_a_german_quotation(tokenizer, version, allowed):
    ids = [*tokenizer.encode("Quibble said „we will build.“"), tokenizer.end_id]
    assert (total(WholeSentences(tokenizer, version), tokenizer, ids) == 0) == allowed
