import hashlib
import random
import subprocess
import sys

from nltk.stem.porter import PorterStemmer

from graphsum.text.lexicon import stop_words
from graphsum.text.porter import stem

# Written out, so that a suffix lost from the stemmer's tables is still tried.
SUFFIXES = """
    s ss sses ies ied eed ed ing at bl iz y e l ll ly ally *d
    ational tional enci anci izer abli bli alli entli eli ousli ization ation ator alism iveness
    fulness ousness aliti iviti biliti fulli lessli logi icate ative alize iciti ical ful ness
    al ance ence er ic able ible ant ement ment ent ion sion tion ou ism ate iti ous ive ize
"""
LETTERS = "aaeeiioouyyybcdglmnprstwxzAYéİ'*1-水"


def random_words(count):
    rng, suffixes = random.Random(0), SUFFIXES.split()
    for _ in range(count):
        root = "".join(rng.choices(LETTERS, k=rng.randint(0, 6)))
        doubled = root[-1:] if rng.random() < 0.2 else ""
        yield root + doubled + "".join(rng.choices(suffixes, k=rng.randint(0, 2)))


def test_stems_are_those_of_nltk():
    nltk = PorterStemmer()
    words = [*nltk.pool, *map(str.title, nltk.pool), "İs", "oc*ding", *random_words(50_000)]
    assert [word for word in words if stem(word) != nltk.stem(word)] == []


def test_the_stop_words_are_those_that_saved_graphs_were_made_with():
    assert sum(map(str.isascii, stop_words())) == 179
    digest = hashlib.sha256(" ".join(sorted(stop_words())).encode()).hexdigest()
    assert digest.startswith("6a4898e2f5b5bfb4")


def test_terms_need_no_package_that_only_the_tests_install():
    program = """
import sys
sys.modules.update(nltk=None, bm25s=None)
from graphsum.text.terms import paragraph_terms
assert paragraph_terms(["the dying rivers"]) == [["die", "river"]]
"""
    subprocess.run([sys.executable, "-c", program], check=True)
