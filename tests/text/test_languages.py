import json
import random
from pathlib import Path

import pytest

from graphsum.text import split_sentences
from graphsum.text.languages import language_of
from graphsum.text.sentences import sentence_spans
from graphsum.text.terms import content_terms
from graphsum.text.words import count_words, first_words

INPUTS = Path(__file__).parents[1] / "inputs"
THREE = "sentences-german-russian-japanese"


def sentences_in(name):
    return split_sentences((INPUTS / name).read_text("utf-8"))


@pytest.mark.parametrize(
    ("name", "count", "sentence"),
    [
        (f"{THREE}/german.txt", 4, "Zum 100. Geburtstag des Bades ist der Eintritt frei."),
        (f"{THREE}/russian.txt", 3, "В 2019 г. в пос. Верхние Ольшаны начали строить мост."),
        (f"{THREE}/japanese.txt", 3, "館長は「やっと完成しました。ぜひ来てください。」と話した。"),
        ("korean-read-as-chinese/hanja.txt", 5, "첫날에는 주민 삼백 명이 찾아왔다."),
        ("no-space-after-stop/strike.txt", 6, "The strike at the Wenlow tile works has ended."),
        ("thai-no-summary/a.txt", 4, "การก่อสร้างใช้เวลาสองปีและเสร็จก่อนกำหนด"),
    ],
)
def test_a_file_has_its_sentences(name, count, sentence):
    found = sentences_in(name)
    assert len(found) == count
    assert sentence in found


@pytest.mark.parametrize(
    ("names", "budget"),
    [
        (["korean-read-as-chinese/hanja.txt"], 15),
        (["no-space-after-stop/strike.txt"], 20),
        (["thai-no-summary/a.txt", "thai-no-summary/b.txt"], 20),
    ],
)
def test_a_summary_is_one_or_two_whole_sentences(cli, names, budget):
    result = cli("summarize", *(INPUTS / name for name in names), "--max_words", budget, "--json")
    written = split_sentences(json.loads(result.stdout)["summary"])
    assert len(written) in (1, 2)
    assert set(written) <= {sentence for name in names for sentence in sentences_in(name)}


@pytest.mark.parametrize(
    "text",
    [
        "Im 19. Jahrhundert gab es z. B. Mühlen. |Sie stand dort bis 1999. |Dann fiel sie um.",
        "Er wohnt im 3.\u00a0Stock. |Sie sagte: „Komm her. Sofort.“ |Es waren 20. |Die gingen.",
        "Театр им. Чехова стоит у оз. Белое. |Мэр помог им. |Они открыли зал в с. Покровка.",
        "Мост закрыт.|Паром ходит.",
        "У 2019 р. на вул. Садовій збудували міст. |Він гарний.",
        "M. Dupont est dans la salle. |Il ne parle pas.",
        "El Sr. Gómez vive en la Avda. Central. |Es su casa.",
        "Dne 3. října se otevřel most. |Je na řece.",
        "ذهب د. أحمد إلى البيت. |هل عاد؟ |نعم.",
        "ខ្ញុំទៅផ្សារ។ |គាត់មកផ្ទះ។",
        "「雨だ。帰ろう。」って彼は言った。|「はい。」|ところが晴れた。",
        '시장(市長)은 "다리가 열린다. 기쁘다."라고 말했다. |공사는 2019. 3. 1. 시작됐다.|끝났다.',
        "ตลาดแห่งใหม่มีร้านค้า 120 ร้าน และเปิดทุกวันตั้งแต่เช้า |เด็ก ๆ ชอบมาเดินเล่นตอนเย็น",
        'Rain fell in Leeds.|Was it heavy?|"Very," he said.|I left the UK.|A bus came.',
        "See java.lang.String, Amazon.Com, COH.N or www.Example.org/a.Html for Mr.Smith today.",
    ],
)
def test_text_splits_at_the_bars(text):
    assert sentence_spans(text.replace("|", "")) == text.split("|")


@pytest.mark.parametrize(
    "text",
    [
        "Oscar de la Hoya meets Ursula von der Leyen",
        "Beyoncé, Céline Dion, Björk visit Zürich café",
        "Putin ends speech with спасибо",
        "α β γ decay",
        "los angeles , las vegas et al .",
    ],
)
def test_english_with_foreign_words_is_english(text):
    assert language_of(text) == "en"


@pytest.mark.parametrize("text", ["α-β受体", "奈雪の茶今天开业", "约翰・列侬"])
def test_chinese_with_foreign_signs_is_chinese(text):
    assert language_of(text) == "zh"


def test_sentences_of_any_script_join_to_the_line():
    rng = random.Random(0)
    scripts = [
        "und ist 3. Mai",
        "им. Он мост",
        "「 と 。」 雨だ",
        '다. 고 "가 1.',
        "สะพานแห่งใหม่ ๆ",
        "ទៅ ។",
    ]
    for _ in range(2000):
        bits = [*rng.choice(scripts).split(), *'  .!"»\t\u00a0\u0301\u0378']
        line = "".join(rng.choices(bits, k=rng.randrange(30)))
        assert "".join(sentence_spans(line)) == line


def test_thai_words_are_estimated():
    words = ["เรือข้ามฟาก", "ลำ", "เก่า", "จะ", "หยุด", "ให้บริการ", "ใน", "เดือน", "หน้า"]  # PyThaiNLP's
    text = "".join(words)
    assert count_words(text) == pytest.approx(len(words), rel=0.2)
    assert count_words(first_words(text, 4)) == 4


@pytest.mark.parametrize(
    "texts", [["図書館が開いた", "新しい図書館", "雨が降る"], ["สะพานใหม่", "เปิดสะพาน", "ฝนตก"]]
)
def test_text_without_spaces_shares_terms_with_text_on_its_subject(texts):
    first, related, unrelated = map(set, content_terms(texts))
    assert first & related
    assert not first & unrelated
