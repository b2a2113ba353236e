import io
import json

import pytest
from sentencepiece import SentencePieceTrainer

from graphsum.corpus import read_corpus
from graphsum.runtime.errors import UserError
from graphsum.text import load_tokenizer, train_vocabulary, vocabulary
from graphsum.text.spacing import spaced_words

TEXTS = [f"The nation's {n} well-known <offices> shut. Quiet/busy staff left." for n in range(50)]


@pytest.fixture(scope="module")
def vocab_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("vocab") / "small.model"
    train_vocabulary(TEXTS, path, 500)
    return path


@pytest.fixture(scope="module")
def released(shared):
    return load_tokenizer(shared / "data/spm9998_3.model")


def test_punctuation_is_set_apart_but_numbers_and_abbreviations_stay_whole():
    text = 'Mr. Lee\'s two-thirds (of $1,000.50), "in the U.S." Really...'
    expected = 'mr. lee \' s two-thirds ( of $ 1,000.50 ) , " in the u.s. " really ...'
    assert spaced_words(text) == expected.split()


def test_a_summary_decodes_with_its_sentence_breaks(vocab_path):
    tokenizer = load_tokenizer(vocab_path)
    ids = tokenizer.encode_summary("The staff left. The offices shut.")
    assert (ids[0], ids[-1], tokenizer.pad_id) == (4, 5, 6)
    assert tokenizer.decode(ids) == "the staff left .<q> the offices shut ."


@pytest.mark.parametrize("text", ["a <S> </S> <PAD> <Q> <T> <P>", "＜ℚ＞ .", "<s> </s> ."])
def test_text_never_becomes_a_special_id(vocab_path, text):
    assert not set(load_tokenizer(vocab_path).encode(text)) & set(range(1, 9))


def test_words_start_at_spaces_and_after_hyphens(vocab_path):
    tokenizer = load_tokenizer(vocab_path)
    roles = [tokenizer.word_roles()[id_].name for id_ in tokenizer.encode("well-known staff")]
    assert [role for role in roles if role != "EXTENDS"] == ["STARTS", "SEPARATES", "STARTS"]


def test_training_gives_the_same_bytes_anywhere_and_overwrites_nothing(vocab_path, tmp_path):
    again = tmp_path / "other.model"
    for _ in range(2):
        train_vocabulary(TEXTS, again, 500)
    with pytest.raises(UserError, match="exists and differs"):
        train_vocabulary(["Other words entirely."], again, 500)
    assert again.read_bytes() == vocab_path.read_bytes()


def test_a_large_corpus_is_sampled_from_end_to_end(monkeypatch):
    monkeypatch.setattr(vocabulary, "SAMPLE_CHARACTERS", 400)
    sample = sorted(map(int, vocabulary._sample(map(str, range(1000, 9000)))))
    assert len(sample) == 100
    assert 4000 < sample[50] < 6000


@pytest.mark.parametrize(
    ("texts", "size", "message"), [(TEXTS, 12, "at least"), ([" "], 99, "no w")]
)
def test_an_impossible_vocabulary_is_refused(tmp_path, texts, size, message):
    with pytest.raises(UserError, match=message):
        train_vocabulary(texts, tmp_path / "v.model", size)


def test_an_unusable_vocabulary_file_is_named(tmp_path, vocab_path):
    path, plain = tmp_path / "v.model", io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(TEXTS), model_writer=plain, model_type="char", minloglevel=2
    )
    with pytest.raises(UserError, match="no vocabulary file"):
        load_tokenizer(path)
    for content, message in [
        (b"", "not a whole"),
        (b"words\n", "not a whole"),
        (vocab_path.read_bytes()[:999], "not a whole"),
        (plain.getvalue(), "lacks the special pieces <S>"),
    ]:
        path.write_bytes(content)
        with pytest.raises(UserError, match=message):
            load_tokenizer(path)


def test_decoding_gives_the_releases_text(shared, released):
    runs = json.loads((shared / "parity/beam.json").read_bytes())
    outputs = [output for run in runs for output in run["outputs"]]
    assert len(outputs) == 30
    assert [released.decode(o["ids"]) for o in outputs] == [o["text"] for o in outputs]


def test_raw_text_is_normalised_and_encoded_as_the_release_did(shared, released):
    folder = shared / "data/multinews-full"
    expected = json.loads((folder / "raw.preprocessed.json").read_bytes())[5]
    summary = list(read_corpus([folder / "raw.src"]))[5].references[0]
    assert " ".join(spaced_words(summary)) == expected["tgt_str"]
    assert released.encode_summary(summary) == expected["tgt"]


def test_accents_and_spaces_give_the_same_ids_however_they_are_typed(released):
    assert released.encode("The\u00a0cafe\u0301 shut.") == released.encode("The caf\u00e9 shut.")


def test_changing_the_ids_of_a_word_does_not_change_the_tokenizer(vocab_path):
    tokenizer = load_tokenizer(vocab_path)
    tokenizer.encode("word").clear()
    assert tokenizer.encode("word")
