import json
import random

from graphsum.data import open_dataset

FILLER = ["the weather was mild all week", "tickets are sold at the door", "read more on page two"]
FACTS = ["the fire broke out at night", "police closed the road", "three people were hurt"]


def test_the_ranker_learns_which_paragraphs_the_summary_repeats(cli, refused, newsroom, tmp_path):
    draw, corpus = random.Random(0), tmp_path / "corpus.jsonl"
    rows = [
        {"documents": draw.sample([*FILLER, fact], 4), "summary": fact, "title": "news"}
        for fact in FACTS * 8
    ]
    corpus.write_text("\n".join(map(json.dumps, rows)))
    vocabulary, ranker = ("--vocab_path", newsroom / "vocab.model"), tmp_path / "ranker.safetensors"
    assert cli("ranker", corpus, *vocabulary, "--output", ranker, "--passes", 2).returncode == 0

    words = "preprocess", corpus, *vocabulary, "--paragraph_choice", "learned", "--max_para_num", 2
    cli(*words, "--ranker", ranker, "--output", tmp_path / "shards")
    assert [example.texts[0] for example in open_dataset(tmp_path / "shards")] == FACTS * 8
    report = json.loads(cli("inspect", *words[1:], "--ranker", ranker, "--json").stdout)
    assert report["sizes"]["model's paragraphs"]["max"] == 2
    assert "needs --ranker" in refused(*words, "--output", tmp_path / "other")
    assert "graphsum ranker" in refused(*words, "--ranker", corpus, "--output", tmp_path / "other")
