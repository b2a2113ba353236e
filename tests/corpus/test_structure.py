"""Who said it, when, and in what kind of block: for files, rows and strings alike."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from graphsum import Cluster, Summarizer, read_corpus, read_documents
from graphsum.corpus import structure_of
from graphsum.corpus.dates import date_of
from graphsum.corpus.document import Kind
from graphsum.text.paragraphs import split_paragraphs
from graphsum.text.sentences import split_sentences, whole_sentences

INPUTS = Path(__file__).parents[1] / "inputs"


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def fields(cluster):
    return [(d.title, d.date and str(d.date.date()), d.author) for d in structure_of(cluster)]


def test_strings_get_kinds_from_their_form():
    text = "# Plan\nWe met.\n- Dig\n2) Fill\n| Pipe | Cost |\n|---|--:|\n| North | £40 |\nA | B"
    [document] = structure_of(Cluster("0", (text.replace("\nA |", "\nSo\nA |"),)))
    assert document.title == "Plan"
    assert [(block.kind.name, block.text) for block in document.blocks] == [
        ("HEADING", "Plan"),
        ("PARAGRAPH", "We met."),
        ("LIST_ITEM", "Dig"),
        ("LIST_ITEM", "Fill"),
        ("TABLE_ROW", ""),
        ("TABLE_ROW", ""),
        ("TABLE_ROW", "Pipe: North; Cost: £40."),
        ("PARAGRAPH", "So"),
        ("PARAGRAPH", "A | B"),
    ]


def test_every_paragraph_of_any_string_has_one_block():
    chance = random.Random(0)
    pieces = [
        "|",
        "-",
        "# ",
        "From: ",
        "Date: ",
        "Ann: ",
        "Bo: ",
        "> ",
        "1. ",
        "x",
        " ",
        "\n",
        "\n",
    ]
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=20))
        [document] = structure_of(Cluster("0", (text,)))
        assert len(document.blocks) == len(split_paragraphs(text))


def test_texts_that_a_program_changed_lose_their_old_structure():
    cluster = read_documents(INPUTS / "email/notice.eml")
    assert fields(cluster) == [("Water off at the café plots", "2024-03-05", "Allotment Committee")]
    assert fields(replace(cluster, documents=("New.",))) == [("", None, "")]


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2025-03-04T23:10:00Z", "2025-03-04"),
        ("Tuesday, March 4, 2025 9:12 AM", "2025-03-04"),
        ("2025年3月4日", "2025-03-04"),
        ("2025/03/04", "2025-03-04"),
        ("4.3.2025", "2025-03-04"),
        ("14/03/2025", "2025-03-14"),
        ("45720", "2025-03-04"),
        (1741079520000, "2025-03-04"),
        ("04/03/2025", None),
        ("March 2025", None),
        ("4 March", None),
        ("soon", None),
    ],
)
def test_a_date_is_certain_or_absent(text, day):
    assert (date_of(text) and str(date_of(text).date())) == day


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.jsonl",
            {"docs": [{"text": "A.", "title": "T", "date": "2025-03-04", "author": "Ann"}]},
        ),
        (
            "a.jsonl",
            {"docs": {"text": ["A."], "title": ["T"], "date": ["2025-03-04"], "author": ["Ann"]}},
        ),
        ("a.csv", "cluster,text,Title,Date,Author\n1,A.,T,4 March 2025,Ann\n"),
    ],
)
def test_a_row_keeps_the_fields_of_its_documents(saved, name, content):
    [cluster] = read_corpus(saved(name, content if name == "a.csv" else json.dumps(content)))
    assert (cluster.documents, fields(cluster)) == (("A.",), [("T", "2025-03-04", "Ann")])


def test_numbered_keys_are_documents(saved):
    [cluster] = read_corpus(
        INPUTS / "reviews-in-an-object/kettles.jsonl", documents_column="reviews"
    )
    assert len(cluster.documents) == 3
    row = {"docs": {"0": {"text": "A.", "author": "Ann"}, "1": {"text": "B."}, "count": 2}}
    [cluster] = read_corpus(saved("a.jsonl", json.dumps(row)))
    assert (cluster.documents, fields(cluster)[0][2]) == (("A.", "B."), "Ann")


OLD, NEW = "The hall is booked for May.", "The booking is cancelled."
OUTLOOK = "From: Bo\nSent: Monday, 3 March 2025 09:12\nTo: Ann\nSubject: Hall"


def mail(subject, body, kind="plain"):
    return f"From: Ann <a@example.org>\nSubject: {subject}\nContent-Type: text/{kind}\n\n{body}\n"


@pytest.mark.parametrize(
    "content",
    [
        mail("RE: Hall", f"{NEW}\n\n-----Original Message-----\n{OUTLOOK}\n\n{OLD}"),
        mail("Hall", f"{NEW}\n________________\n{OUTLOOK}\n\n{OLD}"),
        mail("Re: Hall", f"Bo wrote:\n> {OLD}\n\n{NEW}"),
        mail("Hall", f"{NEW}\nOn Mon, 3 Mar 2025 at 09:12, Bo <\nb@example.org> wrote:\n\n> {OLD}"),
        mail("Re: Hall", f'<p>{NEW}</p><blockquote type="cite">{OLD}</blockquote>', "html"),
    ],
)
def test_a_reply_does_not_say_what_it_quotes(saved, content):
    cluster = read_documents(saved("a.eml", content))
    assert cluster.documents == (NEW,)
    assert cluster.parsed[0].unread == ("the earlier mail that it quotes",)


@pytest.mark.parametrize(
    "content",
    [
        mail("Hall", f"FYI\n\n---------- Forwarded message ---------\n{OUTLOOK}\n\n{OLD}"),
        mail("FW: Hall", f"FYI\n\n{OUTLOOK}\n\n{OLD}"),
        mail("Fwd: Hall", f'<p>FYI</p><div class="gmail_quote"><p>{OLD}</p></div>', "html"),
        mail("Hall", f"FYI\n\n> {OLD}"),
    ],
)
def test_what_is_forwarded_or_cited_is_read(saved, content):
    assert read_documents(saved("a.eml", content)).documents == (f"FYI\n\n{OLD}",)


def test_a_mail_saved_as_text_has_fields(saved):
    text = f"{OUTLOOK}\n\n{OLD}"
    cluster = read_documents(saved("a.txt", text))
    assert cluster.documents == (OLD,)
    assert fields(cluster) == fields(Cluster("0", (text,))) == [("Hall", "2025-03-03", "Bo")]


def test_each_message_of_a_mailbox_is_a_document(saved):
    start = "From a@example.org Tue Mar  4 09:12:00 2025\n"
    cluster = read_documents(saved("a.mbox", start + mail("A", OLD) + start + mail("B", NEW)))
    assert (cluster.documents, cluster.names[1]) == ((OLD, NEW), "a.mbox, message 2")


def test_read_all_is_said_only_when_it_is_true(cli):
    result = cli("summarize", INPUTS / "email-quoted-reply/reply.eml", "--json")
    assert "reply.eml: not read: the earlier mail" in result.stderr
    assert "read all" not in result.stderr
    summary = json.loads(result.stdout)
    assert summary["read"][0]["unread"] == ["the earlier mail that it quotes"]
    assert "the repair is cancelled" in summary["summary"]


TURNS = [("Ann Lee", "I will sign."), ("Bo", "I will not."), ("Ann Lee", "Then we wait.")]


@pytest.mark.parametrize(
    ("name", "form", "day"),
    [
        ("a.txt", "[0{n}/03/2025, 09:1{n}:00] {who}: {said}\n", "2025-03-03"),
        ("a.txt", "3/{n}/25, 9:1{n} PM - {who}: {said}\n", "2025-03-03"),
        ("a.txt", "2025-03-04 09:1{n} {who}: {said}\n", "2025-03-04"),
        ("a.txt", "09:1{n}:00 From {who} to Everyone: {said}\n", None),
        ("a.log", "[09:1{n}] <{who}> {said}\n", None),
        ("a.txt", "{who}  0:0{n}\n{said}\n\n", None),
        ("a.md", "**{who}** [9:1{n} AM]\n{said}\n\n", None),
        ("a.txt", "{who}: {said}\n", None),
        ("a.vtt", "{n}\n00:00:0{n}.000 --> 00:00:0{n}.900\n{who}: {said}\n\n", None),
        ("a.vtt", "00:0{n}.000 --> 00:0{n}.900\n<v.loud {who}>{said}\n\n", None),
    ],
)
def test_a_chat_loses_its_times_and_keeps_its_speakers(saved, name, form, day):
    text = "".join(form.format(n=n, who=who, said=said) for n, (who, said) in enumerate(TURNS, 1))
    cluster = read_documents(saved(name, "WEBVTT\n\n" * (name == "a.vtt") + text))
    assert split_paragraphs(cluster.documents[0]) == [f"{who}: {said}" for who, said in TURNS]
    blocks = structure_of(cluster)[0].blocks
    assert [(b.kind, b.speaker) for b in blocks] == [(Kind.TURN, who) for who, _ in TURNS]
    assert fields(cluster)[0][1] == day


def test_a_chat_keeps_the_date_that_its_file_spells_out(saved):
    turns = (f"[10:0{n}] {who}: {said}" for n, (who, said) in enumerate(TURNS))
    text = "---\ndate: 4 March 2025\n---\n" + "\n\n".join(turns)
    [document] = structure_of(read_documents(saved("a.md", text)))
    assert (document.blocks[0].kind, document.dateline) == (Kind.TURN, "4 March 2025")


@pytest.mark.parametrize(
    "text",
    [
        "09:12 Alert: checkout fails.\n09:40 Cause: a typo.\n10:40 Fix: rolled back.",
        "2025-03-04 09:12 INFO: up\n2025-03-04 09:13 ERROR: down\n2025-03-04 09:14 INFO: up",
        "Lunch 12:30\nIn the hall.\nTalks 14:00\nUpstairs.",
    ],
)
def test_a_timeline_keeps_its_times(saved, text):
    assert read_documents(saved("a.txt", text)).documents == (text,)


@pytest.mark.parametrize("name", ["meeting.vtt", "meeting.docx"])
def test_a_transcript_names_who_said_what(name):
    [summary] = Summarizer.load().summarize_corpus(
        [read_documents(INPUTS / "transcript-speakers" / name)]
    )
    assert summary.text.startswith(
        "Ilse Brannock: I will sign the contract for the reservoir repair on Friday. "
        "Tomas Verrill: I will not sign"
    )


@pytest.mark.parametrize("model", ["graphrank", "lead", "lexrank"])
def test_every_sentence_of_a_turn_keeps_its_speaker(model):
    said = {
        "Ann": "The roof of the school needs new tiles. The builder wants £900 for the work.",
        "Bo": "The school cannot pay for a roof this year. The county may lend us the money.",
    }
    text = "\n".join(f"{who}: {words}" for who, words in [*said.items()] * 2)
    summary = Summarizer.load(model).summarize([text], 40)
    assert len(summary.sentences) > 2
    assert len(summary.text.split()) <= 40
    for sentence in summary.sentences:
        who, _, words = sentence.text.partition(": ")
        assert words in said[who]


@pytest.mark.parametrize("cited", ["et al. [2029]", "et al. [3][4]", "et al. (2029)", "et al."])
def test_a_citation_keeps_its_verb(cited):
    first = f"Arlen {cited} found that the bridge took the traffic."
    text = f"{first} It was shown by Verrill et al. The ferry closed."
    assert whole_sentences(text)[0] == first
    assert whole_sentences(text, rules_version=1) == split_sentences(text)
