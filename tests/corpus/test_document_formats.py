"""Documents as programs save them give their text, and nothing else."""

import random
from email.message import EmailMessage
from pathlib import Path

import pytest

from graphsum import UserError, read_documents
from graphsum.corpus.readers import documents_in
from graphsum.text.paragraphs import split_paragraphs

INPUTS = Path(__file__).parents[1] / "inputs"


def read(content, kind=".txt", encoding=None):
    content = content.encode() if isinstance(content, str) else content
    documents = documents_in(content, "sample", encoding, kind)
    return [line for document in documents for line in split_paragraphs(document.text)]


TEXTS = {
    "duc-sgml/d301": (
        "A fire destroyed the rope works at Saltry on Wednesday night, and forty people have lost "
        "their place of work. The owners, Tarn & Weft, said that they would rebuild it. | "
        "Investigators traced the Saltry fire to a drying stove that had been left burning after "
        "the evening shift. | A boatyard has offered its empty shed to the Saltry rope makers "
        "until their new building is ready."
    ),
    "email/notice.eml": (
        "The water supply to the plots behind the café will be shut off on Saturday while a "
        "cracked pipe is replaced. The repair will cost £900 and will be paid from the reserve. "
        "Please fill your barrels by Friday evening."
    ),
    "email-quoted-reply/reply.eml": (
        "That is out of date. The county refused the loan yesterday, so the repair is cancelled. "
        "Ilse"
    ),
    "vtt-three-word-line/captions.vtt": (
        "the ferry made its last crossing on sunday after ninety years"
    ),
    "subtitles": (
        "The mountain railway at Skarn reopened this morning. An avalanche had buried the track "
        "for most of the winter. Trains will run every hour until October. | Crews dug for nine "
        "weeks to reach the upper tunnel. A new snow shed now covers the steepest bend."
    ),
}


@pytest.mark.parametrize("name", TEXTS)
def test_a_file_gives_its_text_and_no_more(name):
    texts = read_documents(INPUTS / name).documents
    assert " | ".join(" ".join(split_paragraphs(text)) for text in texts) == TEXTS[name]


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("other-encodings/polish.txt", "Rada gminy Żółkiewice postanowiła w środę"),
        ("other-encodings/turkish.txt", "Yeşilova belediyesi çarşamba"),
        ("other-encodings/greek.txt", "Το δημοτικό συμβούλιο αποφάσισε"),
        ("other-encodings/chinese.txt", "青河鎮圖書館於星期三重新開放。"),
        ("markup-read-as-text/story.php", "Ferry\n\nThe Kestrin ferry made its last crossing"),
        ("korean-read-as-chinese/library.txt", "솔내 마을 도서관이 긴 공사를 마치고"),
    ],
)
def test_other_scripts_need_no_flag(name, start):
    assert read_documents(INPUTS / name).documents[0].startswith(start)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("The ticket costs €20 a day.", "utf-8"),
        ("It’s also open on Sundays.", "cp1252"),
        ("本文提出了一种新的多文档摘要方法。", "gb18030"),
        ("시장은 내일 아침에 다시 문을 연다고 밝혔다.", "euc_kr"),
        ("市場は明日の朝に再び開かれます。", "cp932"),
        ("Рынок снова откроется завтра утром.", "cp1251"),
        ("Městská knihovna se ve čtvrtek znovu otevře čtenářům.", "cp1250"),
        ("Pazar yeri yarın sabah yeniden açılacak, satıcılar dönüş için hazır.", "cp1254"),
        ("Η αγορά θα ανοίξει ξανά αύριο το πρωί.", "cp1253"),
        ("市場將於明天早上重新開放，攤販已經準備好了。", "big5"),
    ],
)
def test_a_short_text_is_decoded(text, encoding):
    assert read(text.encode(encoding)) == [text]


def test_a_guessed_encoding_is_named_once(cli, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_bytes("id,text\n1,Η αγορά θα ανοίξει ξανά αύριο το πρωί.\n".encode("cp1253"))
    assert cli("summarize", path, "--model", "lead").stderr.count("read as Windows-1253") == 1
    assert "read as" not in cli("summarize", path, "--encoding", "cp1253").stderr


@pytest.mark.parametrize(
    ("label", "text", "encoding"),
    [
        ("windows-874", "ตลาดเปิดพรุ่งนี้", "cp874"),
        ("iso-8859-8-i", "השוק ייפתח מחר", "iso-8859-8"),
        ("x-gbk", "市场明天开放。€", "gb18030"),
        ("unknown-8bit", "It’s also open on Sundays.", "cp1252"),
        ("iso-8859-1", "It’s €20 a day.", "cp1252"),
        ("ibm850", "Café ouvert.", "cp850"),
    ],
)
def test_a_mail_is_read_in_the_charset_of_its_label(label, text, encoding):
    head = f"From: a@example.org\nContent-Type: text/plain; charset={label}\n\n"
    assert read(head.encode() + text.encode(encoding), ".eml") == [text]


def test_sgml_is_found_in_a_folder_under_any_name(tmp_path):
    (tmp_path / "WSJ9.x7").write_text(
        "<DOC id='1'>\n<HL> Head </HL>\n<LP>\n   Shares fell &MD; again.\n</LP>\n<TEXT>\n"
        "   Traders at\nAT&AMP;T sold.&QL;\n   Bonds rose.\n</TEXT>\n</DOC>"
    )
    (tmp_path / "picture.x8").write_bytes(bytes(range(256)))
    [text] = read_documents(tmp_path).documents
    assert split_paragraphs(text) == [
        "Shares fell — again.",
        "Traders at AT&T sold.",
        "Bonds rose.",
    ]


SUBTITLES = {
    ".vtt": "WEBVTT\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nintro\n"
    "00:00:01.000 --> 00:00:02.000\n \nFish<00:00:01.500><c> &amp; chips</c>\n\nNOTE check\n\n"
    "second\n00:00:02.000 --> 00:00:03.000\nFish &amp; chips\ncost 5 < 6.\n",
    ".txt": "1\r\n00:00:01,000 --> 00:00:02,000\r\n{\\an8}- <font color=red>Fish & chips</font>\r\n"
    "\r\n2\r\n00:00:07,000 --> 00:00:08,000\r\ncost 5 < 6.\r\n",
    ".ass": "[Script Info]\n[Events]\nComment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,Check\n"
    "Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\i1}Fish & chips\\Ncost 5 < 6.\n",
}


@pytest.mark.parametrize("kind", SUBTITLES)
def test_subtitles_give_what_is_spoken_once(kind):
    assert read(SUBTITLES[kind], kind) == ["Fish & chips cost 5 < 6."]


def mail(*forms):
    message = EmailMessage()
    message["From"], message["Subject"] = "a@example.org", "Bridge"
    for form in forms:
        text = "<p>Мост открыт.</p>" if form == "html" else "> Мост открыт."
        message.add_alternative(text, subtype=form, charset="koi8-r", cte="base64")
    message.add_attachment("Not the body.", filename="notes.txt")
    message["MIME-Version"] = "1.0"
    return message.as_bytes()


@pytest.mark.parametrize("forms", [["plain", "html"], ["html"]])
@pytest.mark.parametrize("kind", [".eml", ""])
def test_a_mail_gives_its_body_once(forms, kind):
    assert read(mail(*forms), kind) == ["Мост открыт."]


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r", b"  \n"])
def test_line_ends_do_not_change_a_mail(line_end):
    content = (INPUTS / "email/notice.eml").read_bytes().replace(b"\r\n", b"\n")
    assert " ".join(read(content.replace(b"\n", line_end), ".eml")) == TEXTS["email/notice.eml"]


def test_a_mailbox_gives_every_body():
    box = (b"From a@example.org Tue Mar  5 09:12:00 2024\n" + mail("plain")) * 2
    assert read(box, ".mbox") == ["Мост открыт."] * 2


def test_a_memo_is_no_mail():
    assert read("From: Ann\nTo: Bo\n\nHello.") == ["From: Ann", "To: Bo", "Hello."]


def test_a_caption_keeps_a_last_line_of_digits():
    cue = "00:01.000 --> 00:03.000\nbuilt<00:01.500> back<00:02.000> in\n1987\n"
    assert read(f"WEBVTT\n\n{cue}", ".vtt") == ["built back in 1987"]


@pytest.mark.parametrize(
    ("content", "kind", "message"),
    [
        ("<DOC>\n<TEXT>\nCut off", "", "without a whole <TEXT>"),
        ("Only prose.", ".srt", "no timed subtitles"),
        (mail(), ".eml", "e-mail without text"),
        ((INPUTS / "markup-read-as-text/article.xml").read_bytes(), ".xml", "cannot read XML"),
        ('<feed xmlns="x"><entry>Shut.</entry></feed>'.encode("utf-16"), ".rss", "cannot read XML"),
        ("% draft\n\\documentclass{book}\nText.", ".txt", "cannot read LaTeX"),
    ],
    ids=["sgml", "subtitles", "mail", "article", "feed", "latex"],
)
def test_what_cannot_be_read_is_refused_with_the_cause(content, kind, message):
    with pytest.raises(UserError, match=f"sample.*{message}"):
        read(content, kind)


def damaged(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 4)):
        start, other = (chance.randrange(len(content) + 1) for _ in range(2))
        new = chance.choice([b"", chance.randbytes(2), b"\n", content[other : other + 30]])
        content[start : start + chance.choice([0, 1, 20])] = new
    return bytes(content)


SEEDS = {
    "text": (".txt", "It’s a café.\n".encode("utf-16")),
    "chat": (".txt", b"[4/3/25, 9:12] Al: Yes.\n[4/3/25, 9:13] Bo: No.\n[5/3/25, 9:14] Al: So."),
    "memo": (".txt", b"From: Ann\nSent: 4 March 2025 9:12 +0100\n\nShut.\n|a|b|\n|-|-|\n|1|2|"),
    "mail": (".eml", mail("plain", "html")),
    **{f"subtitles{kind}": (kind, text.encode()) for kind, text in SUBTITLES.items()},
    **{
        name: (Path(name).suffix, (INPUTS / name).read_bytes())
        for name in [
            "duc-sgml/d301/HVW980312-0042",
            "email/notice.eml",
            "email-quoted-reply/reply.eml",
        ]
    },
}


@pytest.mark.filterwarnings("ignore:Failed to parse")
@pytest.mark.parametrize("name", SEEDS)
def test_any_bytes_give_text_or_a_user_error(name):
    kind, seed = SEEDS[name]
    chance = random.Random(name)
    for trial in range(100):
        content = damaged(seed, chance) if trial % 10 else chance.randbytes(trial)
        try:
            text = "".join(read(content, kind))
        except UserError as error:
            text = str(error)
            assert "sample" in text
        text.encode()  # no half of a surrogate pair
