from graphsum.text import memo


def test_a_memo_stays_small_and_right(monkeypatch):
    monkeypatch.setattr(memo, "MAX_WORDS", 2)
    capitals = memo.WordMemo(str.upper)
    assert [capitals[word] for word in "abacab"] == list("ABACAB")
    assert len(capitals) <= 2
