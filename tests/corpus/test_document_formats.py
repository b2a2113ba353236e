"""Documents as programs save them give their text, and nothing else."""

import io
import random
import shutil
import zipfile
from email.message import EmailMessage
from pathlib import Path

import pytest

from graphsum import UserError, read_documents
from graphsum.corpus.document_formats.printed import body_text
from graphsum.corpus.documents import document_text
from graphsum.text.paragraphs import split_paragraphs

INPUTS = Path(__file__).parents[1] / "inputs"


def read(content, kind=".txt", encoding=None):
    content = content.encode() if isinstance(content, str) else content
    return split_paragraphs(document_text(content, "sample", encoding, kind))


def word(body):
    """`[text]` stands for a run."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        link = '<Relationship Type="x/officeDocument" Target="/word/document2.xml"/>'
        archive.writestr("_rels/.rels", f"<Relationships>{link}</Relationships>")
        xml = f'<w:document xmlns:w="w" xmlns:mc="mc"><w:body>{body}</w:body></w:document>'
        archive.writestr(
            "word/document2.xml", xml.replace("[", "<w:r><w:t>").replace("]", "</w:t></w:r>")
        )
    return content.getvalue()


TEXTS = {
    "docx-tracked-changes/notice.docx": (
        "The Orlwick footbridge is not safe for walkers after the storm. Repairs will take nine "
        "weeks, according to the county engineers. Detours are listed on the council travel page "
        "and at both ends of the bridge. A free ferry will cross the river every twenty minutes. "
        "The towpath stays open to cyclists in daylight. Schoolchildren must use the north gate "
        "until further notice."
    ),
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
    "pdf-aes-no-password/notice.pdf": (
        "The Halloway tide mill will grind flour again from next April. Its wheel was rebuilt in "
        "oak by a team of twelve volunteers. Visitors can watch the milling on the first Sunday of "
        "each month."
    ),
    "pdf-captions-and-references/paper.pdf": (
        "Reed beds and flooding in the Anner marsh We planted reed beds along four kilometres of "
        "the Anner marsh and measured the flood level for six winters. The reed beds lowered the "
        "peak flood level by eleven centimetres on average. The effect was largest in the third "
        "winter. The reeds also trapped silt, which raised the bank a little every year. Farmers "
        "behind the planted stretch lost fewer days of grazing than their neighbours. Cutting the "
        "reeds in autumn removed most of the benefit. We advise leaving them standing until the "
        "spring floods have passed."
    ),
    "pdf-hyphenation/report.pdf": (
        "The harbour board of Ennick has approved the complete reconstruction of the fish market, "
        "which was damaged by a flood in January. An independent survey found that the wooden "
        "foundations had been rotting for years. The office of the harbour master will move to a "
        "cabin, and traders will be given temporary stalls on the quay. The board wants a low-cost "
        "roof and has asked three builders for prices. It also hopes that a low-cost loan will pay "
        "for the new cold store."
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
        ("html-declared-charset/russian.html", "В посёлке Верхние Ольшаны открыли новый мост"),
        ("html-declared-charset/japanese.html", "霧見町で新しい図書館が開館した。"),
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
    ],
)
def test_a_short_text_is_decoded(text, encoding):
    assert read(text.encode(encoding)) == [text]


@pytest.mark.parametrize(
    ("head", "text", "saved", "flag"),
    [
        (
            '<meta http-equiv=Content-Type content="text/html; charset=koi8-r">',
            "Мост открыт.",
            "koi8-r",
            None,
        ),
        ("<meta charset=iso-8859-2>", "Łódź ma nowy most.", "iso-8859-2", None),
        ("<meta charset=iso-8859-1>", "It’s €20 a day.", "cp1252", None),
        ("<meta charset=windows-1251>", "Мост открыт.", "utf-8", None),
        ("<!-- <meta charset=koi8-r> --><meta charset=cp1252>", "It’s €20 a day.", "cp1252", None),
        ("<meta charset=iso-8859-1>", "Łódź ma nowy most.", "cp1250", "cp1250"),
    ],
)
def test_a_page_is_read_in_its_declared_charset_unless_that_is_stale(head, text, saved, flag):
    page = f"<html><head>{head}</head><body><p>{text}</p></body></html>"
    assert read(page.encode(saved), ".html", flag) == [text]


BOX = "<w:txbxContent><w:p>[Box.]</w:p></w:txbxContent>"
WORD_BODIES = {
    "<w:p><w:moveFrom>[Old ]</w:moveFrom>[A ]<w:moveTo>[b]</w:moveTo></w:p>": ["A b"],
    "<w:p><w:r><w:instrText>PAGE</w:instrText><w:noBreakHyphen/></w:r>[4]</w:p>": ["-4"],
    "<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>[One ]</w:p><w:p>[line.]</w:p><w:p>[B]</w:p>": [
        "One line.",
        "B",
    ],
    "<w:p><w:r><w:rPr><w:vanish/></w:rPr><w:t>Hidden</w:t></w:r>[Seen.]</w:p>": ["Seen."],
    f"<w:p>[A ]<mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback>[b.]</w:p>": [
        "Box.",
        "A b.",
    ],
    "<w:tr><w:tc><w:p>[5]</w:p></w:tc><w:tc><w:p><w:ins>[5]</w:ins></w:p></w:tc></w:tr>": ["5 5"],
}


@pytest.mark.parametrize("body", WORD_BODIES)
def test_word_text_is_as_with_all_changes_accepted(body):
    assert read(word(body), ".docx") == WORD_BODIES[body]


def test_an_oversized_word_file_is_refused_before_it_is_parsed(monkeypatch):
    monkeypatch.setattr("graphsum.corpus.oversize.MAX_CHARACTERS", 100)
    assert read(word(f"<w:p>[{'é' * 100}]</w:p>"), ".docx") == ["é" * 100]
    with pytest.raises(UserError, match="over the limit"):
        read(word(f"<w:p>[{'é' * 101}]</w:p><unclosed>"), ".docx")


def test_printed_pages_lose_their_furniture_and_keep_their_appendix():
    pages = [
        (
            "14 Tidal Notes\nThe wall was raised twice in ten years, as is shown in\n"
            "Figure 2. It held.\nFig. 3. The wall from the sea, with the\nold gate.\nTotal 120"
        ),
        (
            "15 Tidal Notes\nThe Anglo-\nDutch crew was self-\ntaught in pre-\nand post-war engi-\n"
            "neering.\nTotal 340\n- 15 -"
        ),
        (
            "16 Tidal Notes\n5 References\nAmes, B. 2001. Walls of the\nlow coast. Fen Press.\n"
            "Appendix A\nThe gate dates from 1911."
        ),
    ]
    assert " ".join(body_text(pages).split()) == (
        "The wall was raised twice in ten years, as is shown in Figure 2. It held. Total 120 "
        "The Anglo-Dutch crew was self-taught in pre- and post-war engineering. Total 340 "
        "Appendix A The gate dates from 1911."
    )


def test_a_heading_named_references_takes_no_prose_with_it():
    page = "References\nAsk two former employers for one.\nSend both with the form."
    assert body_text([page]) == page


def test_sgml_is_found_in_a_folder_under_any_name(tmp_path):
    (tmp_path / "WSJ9.x7").write_text(
        "<DOC id='1'>\n<HL> Head </HL>\n<LP>\n   Shares fell &MD; again.\n</LP>\n<TEXT>\n"
        "   Traders at\nAT&AMP;T sold.&QL;\n   Bonds rose.\n</TEXT>\n</DOC>"
    )
    shutil.copy(INPUTS / "pdf-hyphenation/report.pdf", tmp_path / "picture.x8")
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


def test_markdown_keeps_what_is_no_comment():
    text = "Open with `<!--`.\n\n[A link][1]<!-- x\n\ny -->.\n\n[1]: x\n\n" + "<!-- " * 20_000
    assert read(text, ".md") == ["Open with <!--.", "A link.", " ".join(["<!--"] * 20_000)]


@pytest.mark.parametrize(
    ("content", "kind", "message"),
    [
        ("<DOC>\n<TEXT>\nCut off", "", "without a whole <TEXT>"),
        ("Only prose.", ".srt", "no timed subtitles"),
        (mail(), ".eml", "e-mail without text"),
        (b"<meta charset=klingon><p>caf\xe9 au lait", ".html", "unknown encoding 'klingon'"),
        (word("<w:altChunk/>"), ".docx", "save it again as .docx"),
    ],
    ids=["sgml", "subtitles", "mail", "page", "word"],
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
    "markdown": (".md", b"---\na: b\n---\n# A\n\n> [b](c) <!-- d --> `e`\n\n- f\n\n|a|\n|-|\n|b|"),
    "mail": (".eml", mail("plain", "html")),
    **{f"subtitles{kind}": (kind, text.encode()) for kind, text in SUBTITLES.items()},
    **{
        name: (Path(name).suffix, (INPUTS / name).read_bytes())
        for name in [
            "docx-tracked-changes/notice.docx",
            "duc-sgml/d301/HVW980312-0042",
            "email/notice.eml",
            "html-declared-charset/russian.html",
            "pdf-captions-and-references/paper.pdf",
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
            text = document_text(content, "sample", None, kind)
        except UserError as error:
            text = str(error)
            assert "sample" in text
        text.encode()  # no half of a surrogate pair


def test_printed_lines_of_any_shape_gain_no_letters():
    chance = random.Random(0)
    pieces = ["a-", "-", "\xad", "é", "7", "²", " ", "\n", "\n", "References", "Table 1:", "2001."]
    for _ in range(500):
        pages = ["".join(chance.choices(pieces, k=12)) for _ in range(chance.randint(1, 3))]
        letters = iter("".join(pages))
        assert all(letter in letters for letter in body_text(pages) if letter.isalnum())
