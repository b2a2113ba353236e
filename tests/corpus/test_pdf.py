"""A PDF gives the text that its pages show, in the order in which it is read."""

import importlib.util
import random
from pathlib import Path

import pytest

from graphsum import UserError
from graphsum.corpus.document import Block, Cell, Kind, Span, Style
from graphsum.corpus.document_formats import pdf
from graphsum.corpus.oversize import OversizeError

INPUTS = Path(__file__).parents[1] / "inputs"
_spec = importlib.util.spec_from_file_location(
    "pdf_writer", Path(__file__).with_name("pdf_writer.py")
)
writer = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(writer)
text, lines = writer.text, writer.lines

MILL = [
    "The mill at Corve stood idle for most of",
    "the winter because the race had frozen. Its",
    "owner did not expect the thaw to come so",
    "early, and had sent both of the millers to",
    "work at the quarry until the end of the",
    "month. They were called back on Monday.",
]
PROSE = " ".join(MILL)


def read(*pages, **options):
    return pdf.read(writer.pdf(pages, **options), "sample.pdf", None)


def kinds(document):
    return [(block.kind.name, block.text) for block in document.blocks]


def stored(name):
    return pdf.read((INPUTS / name).read_bytes(), name, None)


def table(rows, xs, y=700, header="plain"):
    return b"".join(
        text(cell, x, y - 16 * index, font="plain" if index else header)
        for index, row in enumerate(rows)
        for cell, x in zip(row, xs, strict=True)
    )


FERRY = (
    "The Kestrin ferry made its last crossing on Sunday after ninety years of service on the "
    "estuary. Hundreds of people stood on the quay to watch the boat leave for the breaker at Holm "
    "Sound. The company said that the new road bridge had taken four fifths of its passengers in "
    "two years. Its skipper, Maud Arlen, has worked on the route since she left school at the age "
    "of sixteen. A group of islanders has now raised enough money to buy the boat back from the "
    "breaker. They plan to run her as a floating museum at the old coal wharf from next summer. "
    "The harbour trust has offered the group a berth without charge for the first five years. "
    "Volunteers will start to scrape and paint the hull as soon as the weather allows it."
)
TEXTS = {
    "pdf-columns-row-by-row/ferry.pdf": FERRY,
    "pdf-line-numbers/before.pdf": FERRY,
    "pdf-line-numbers/after.pdf": FERRY,
    "pdf-overprinted-bold/ferry.pdf": FERRY,
    "pdf-footnote-in-sentence/ferry.pdf": FERRY.replace(
        "from the breaker.", "and has asked the harbour trust for a berth."
    ),
    "pdf-loose-accents/sale.pdf": (
        f"The café in Zürich was sold to Renée Möller in the spring. {FERRY}"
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
}


@pytest.mark.parametrize("name", TEXTS)
def test_a_file_gives_its_text_and_no_more(name):
    document = stored(name)
    assert " ".join(document.text.split()) == TEXTS[name]
    assert (document.unread, document.title, document.author) == ((), "", "")


def numbered(numbers, x, step=14):
    return lines(map(str, numbers), x, size=8, step=step)


SAME_PROSE = {
    "numbers on the right": [lines(MILL) + numbered(range(41, 47), 400)],
    "every other line numbered": [numbered([2, 4, 6], 40, 28) + lines(MILL)],
    "a shadow": [lines(MILL) + lines(MILL, 72.6, 699.4)],
    "each line four times": [
        b"".join(lines([row] * 4, y=700 - 14 * i, step=0.2) for i, row in enumerate(MILL))
    ],
    "double spacing": [lines(MILL, step=28)],
    "two columns": [lines(MILL[:3]) + lines(MILL[3:], 320)],
    "a page turned on its side": [b"0 1 -1 0 792 0 cm " + lines(MILL)],
    "a watermark": [lines(MILL[:2]) + b"q .7 .7 -.7 .7 0 0 cm %s Q " % text("DRAFT", 400, 0, 60)
                    + lines(MILL[2:], y=672)],
    "a caption inside": [
        lines(MILL[:2]) + text("Figure 1: The race.", y=560) + lines(MILL[2:], y=520)
    ],
    "page numbers close to the text": [
        lines(MILL[2 * i : 2 * i + 2]) + text(str(7 + i), 300, 674) for i in range(3)
    ],
    "a dropped initial": [
        text("T", 50, 672, 36) + lines([MILL[0][1:], *MILL[1:]])
    ],
}  # fmt: skip


@pytest.mark.parametrize("name", SAME_PROSE)
def test_the_layout_does_not_change_the_text(name):
    document = read(*SAME_PROSE[name])
    assert (document.text, document.unread) == (PROSE, ())


def test_three_columns_stored_row_by_row_are_read_down():
    rows = [
        *MILL,
        "Then the wheel turned again for the first",
        "time since the autumn, and it has",
        "not stopped for a single day since.",
    ]
    page = text("A long winter for the old mill at Corve and its two millers", 30, 740, 16)
    page += b"".join(
        text(rows[3 * column + row], 30 + 190 * column, 700 - 11 * row, 9)
        for row in range(3)
        for column in range(3)
    )
    assert " ".join(block.text for block in read(page).blocks[1:]) == " ".join(rows)


def test_footnotes_and_their_marks_leave_the_sentence_and_exponents_stay():
    first = lines([MILL[0], MILL[1].replace("frozen.", "frozen.^{1}"), MILL[2]])
    notes = ["^{1}It froze to a depth that nobody", "could remember.", "^{2}By the parish survey."]
    last = lines(["The pond covers 900 m^{2} and holds 2 × 10^{2}", "tonnes of H_{2}O.^{2}"], y=740)
    document = read(last + first + lines(notes, y=90, size=8, step=10), lines(MILL[3:]))
    assert kinds(document) == [
        ("PARAGRAPH", "The pond covers 900 m² and holds 2 × 10² tonnes of H₂O."),
        ("PARAGRAPH", PROSE),
        ("FOOTNOTE", "¹It froze to a depth that nobody could remember."),
        ("FOOTNOTE", "²By the parish survey."),
    ]


def test_small_print_without_a_mark_is_kept_after_the_sentence():
    document = read(lines(MILL[:3]) + text("No refunds are given.", y=60, size=7), lines(MILL[3:]))
    assert document.text == f"{PROSE}\n\nNo refunds are given."


def test_a_raised_figure_never_joins_its_number():
    assert "holds 4 × 10⁶ litres" in stored("pdf-superscript/reservoir.pdf").text
    assert read(text("Built in 1987^{3} at 10^{−4} of the cost.")).text == (
        "Built in 1987³ at 10⁻⁴ of the cost."
    )


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            ["It was −5 °C, not -3 °C, in the ﬁrst", "week."],
            "It was −5 °C, not -3 °C, in the first week.",
        ),
        (["- 5 °C was the lowest."], "- 5 °C was the lowest."),
        (
            ["The water is non-", "toxic for 10-", "15 days."],
            "The water is non-toxic for 10-15 days.",
        ),
        (
            [
                "The Anglo-",
                "Dutch crew was self-",
                "taught in pre-",
                "and post-war engi-",
                "neering.",
            ],
            "The Anglo-Dutch crew was self-taught in pre- and post-war engineering.",
        ),
        (
            ["The wall held, as is shown in", "Figure 2. It is old."],
            "The wall held, as is shown in Figure 2. It is old.",
        ),
        (["Type `ls` or 2^3 to see ~5 files."], "Type `ls` or 2^3 to see ~5 files."),
    ],
)
def test_signs_and_words_survive(rows, expected):
    assert read(lines(rows)).text == expected


def test_hebrew_is_read_from_the_right():
    assert read(text("בבא 25 באא")).text == "אאב 25 אבב"


def test_an_accent_drawn_after_its_letter_joins_it():
    page = (
        b"BT /plain 11 Tf 72 700 Td [(Dvor) 333 (\x04) (ak and Mart\x03) 305 (\xb4) -28 (n)] TJ ET"
    )
    assert read(page).text == "Dvořak and Martín"


def test_running_heads_and_references_go_and_the_appendix_stays():
    bodies = [
        lines(["The wall was raised twice.", "Total 120"]),
        lines(["The gate was not.", "Total 340"]),
        text("5 References", font="bold")
        + lines(["Ames, B. 2001. Walls of the", "low coast. Fen Press."], y=680)
        + text("Appendix A", y=630, font="bold")
        + text("The gate dates from 1911.", y=610),
    ]
    pages = (
        text(f"- {n} -", 300, 40) + text(f"{n} Tidal Notes", y=760) + body
        for n, body in enumerate(bodies, 14)
    )
    assert " ".join(read(*pages).text.split()) == (
        "The wall was raised twice. Total 120 The gate was not. Total 340 "
        "Appendix A The gate dates from 1911."
    )


def test_a_heading_named_references_takes_no_prose_with_it():
    rows = ["References", "Ask two former employers for one."]
    assert read(lines(rows)).text == "\n\n".join(rows)


@pytest.mark.parametrize("leader", [" . . . . . . . .", ""])
def test_a_table_of_contents_is_no_part_of_the_text(leader):
    titles = ["The frost", "The thaw", "The quarry"]
    contents = table([[title + leader, str(n)] for n, title in enumerate(titles, 2)], [72, 400])
    chapters = (text(title, y=730, size=16) + text(f"{title} came.") for title in titles)
    assert read(contents, *chapters).text == "\n\n".join(f"{t}\n\n{t} came." for t in titles)


def test_the_numbers_of_a_table_are_no_line_numbers():
    rows = [
        ["Lock", "State", "Cost"],
        *([str(n), "shut for the whole of May", "−4"] for n in (1, 2, 3)),
    ]
    document = read(table(rows, [40, 100, 300]) + lines(MILL, 100, 600))
    assert kinds(document) == [
        *(
            ("TABLE_ROW", f"Lock: {n}; State: shut for the whole of May; Cost: −4.")
            for n in (1, 2, 3)
        ),
        ("PARAGRAPH", PROSE),
    ]


def test_a_cell_keeps_the_rest_of_its_sentence():
    page = table([["Gate", "Painted in May."], ["Wall", "It is thought to be"]], [72, 200])
    assert (
        read(page + text("unsafe.", 200, 671)).blocks[-1].text
        == "Wall; It is thought to be unsafe."
    )


def test_blocks_come_back_with_their_kinds():
    blocks = [
        Block(Kind.HEADING, (Span("The mill"),), level=1),
        Block.of(PROSE),
        Block(Kind.HEADING, (Span("Repairs"),), level=2),
        Block.of("a new wheel", Kind.LIST_ITEM),
        Block.of(PROSE, Kind.LIST_ITEM),
        Block(Kind.PARAGRAPH, (Span("It has 40 m"), Span("2", Style.SUPERSCRIPT), Span("."))),
        Block(Kind.TABLE_ROW, cells=(Cell("Part", (Span("Axle"),)), Cell("Wood", (Span("Oak"),)))),
    ]
    found = pdf.read(writer.from_blocks(blocks), "sample.pdf", None).blocks
    assert [(b.kind, b.level, b.text) for b in found] == [(b.kind, b.level, b.text) for b in blocks]


def test_metadata_counts_only_if_the_pages_bear_it_out():
    page = text("The Corve Mill", y=760, size=18) + text("By Ada Wren", y=730) + lines(MILL)
    true = read(page, info="/Title(The Corve mill)/Author(Ada Wren)/CreationDate(D:20200101)")
    stale = read(page, info="/Title(Microsoft Word - draft3.doc)/Author(admin)")
    assert (true.title, true.author, true.date) == ("The Corve mill", "Ada Wren", None)
    assert (stale.title, stale.author) == ("", "")


def test_pages_that_were_not_read_are_named():
    assert stored("pdf-scanned-pages/report.pdf").unread == (
        "5 of 6 pages (2 to 6), with no text, such as a scan",
    )
    stamped = writer.PICTURE + text("Received 4 May", y=20)
    mixed = text("It is signed.") + lines(MILL, y=600, font="unnamed")
    document = read(writer.PICTURE, writer.PICTURE + lines(MILL), b"", stamped, mixed)
    assert document.text == f"{PROSE}\n\nReceived 4 May\n\nIt is signed."
    assert document.unread == (
        "2 of 5 pages (1, 4), with no text, such as a scan",
        "text on 1 of 5 pages (5), in a font that does not name its letters",
    )


LOCK = f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"
REFUSED = {
    "scan": (writer.pdf([writer.PICTURE]), "without text.*scan.*OCR"),
    "font": ((INPUTS / "pdf-unreadable-font/ferry.pdf").read_bytes(), "fonts.*OCR"),
    "locked": (writer.pdf([lines(MILL)], trailer=LOCK), "password"),
    "cut": (writer.pdf([lines(MILL)])[:200], "not a readable PDF"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_with_the_remedy(name):
    content, message = REFUSED[name]
    with pytest.raises(UserError, match=f"^{name} .*{message}"):
        pdf.read(content, name, None)


HUGE = {
    "packed twice": lambda: read(b" " * 5_000_000, packings=2),
    "pages": lambda: read(*[b""] * 5_001),
    "forms in forms": lambda: read(
        b"/Form0 Do", forms=[b"/Form%d Do " % n * 9 for n in range(1, 12)]
    ),
    "one crowded page": lambda: read(text("a" * 100_001)),
}


@pytest.mark.parametrize("name", HUGE)
def test_a_huge_file_is_refused(name):
    with pytest.raises(OversizeError, match=r"sample\.pdf is over the limit"):
        HUGE[name]()


def test_the_limit_on_characters_holds(monkeypatch):
    monkeypatch.setattr("graphsum.corpus.oversize.MAX_CHARACTERS", 300)
    assert read(lines(MILL)).text == PROSE
    with pytest.raises(OversizeError):
        read(lines(MILL), lines(MILL))


def test_damaged_bytes_give_text_or_a_user_error():
    chance = random.Random(0)
    whole = writer.pdf([lines(MILL) + table([["a", "1"], ["b", "2"]], [72, 200], 500)], packings=0)
    for _ in range(100):
        content = bytearray(whole)
        for _ in range(chance.randint(1, 8)):
            content[chance.randrange(len(content))] = chance.choice(b"0-9.( /\xff")
        try:
            result = pdf.read(bytes(content), "sample.pdf", None).text
        except UserError as error:
            result = str(error)
            assert "sample.pdf" in result
        result.encode()  # no half of a surrogate pair


def test_no_layout_loses_or_gains_a_word():
    chance = random.Random(0)
    pieces = [
        "ka-",
        "-",
        "•",
        "ko",
        "K.",
        "7",
        "^{2}",
        "k. . . . . 3",
        "Table 1: k",
        "kn " * 9,
        "´",
    ]
    for _ in range(150):
        rows = [" ".join(chance.choices(pieces, k=chance.randint(1, 2))) for _ in range(12)]
        places = chance.sample([(x, y) for x in (20, 420, 820) for y in range(600, 700, 14)], 12)
        places.sort(key=chance.choice([lambda p: (p[0], -p[1]), lambda p: (-p[1], p[0]), sum]))
        page = b"".join(
            text(row, x, y, chance.choice([8, 11, 11, 14]))
            for row, (x, y) in zip(rows, places, strict=True)
        )
        blocks = read(page).blocks
        names = "".join({cell.column for block in blocks for cell in block.cells})
        found = "".join(block.text for block in blocks).count("k")
        printed = "".join(rows).count("k")
        assert found == printed or (names and found > printed)  # each row repeats the header
