"""What is spoken in SubRip, WebVTT and SubStation files."""

import html
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from graphsum.corpus import oversize
from graphsum.corpus.document import Block, Document, Kind
from graphsum.corpus.files import decoded
from graphsum.corpus.forms import speeches_in
from graphsum.runtime.errors import UserError
from graphsum.text.sentences import ends_sentence

if TYPE_CHECKING:
    from pysubs2 import SSAEvent

PAUSE = 2000  # milliseconds of silence that may end a paragraph

_START = re.compile(r"\s*(WEBVTT\s|1\s+\d+:\d\d:\d\d[,.]\d+ *--> *\d)")
_MARKUP = re.compile(r"<rt>[^<]*|</?[A-Za-z\d][^<>]*>|\{\\[^{}]*\}|\\h")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]*)>")
_WORD_TIME = re.compile(r"<[\d:.]+>")
_NEW_SPEAKER = re.compile(r"^(>>+|[-–](?!\d))\s*")


class _Line(NamedTuple):
    text: str
    speaker: str
    pause: int  # before it


def is_subtitles(text: str) -> bool:
    return bool(_START.match(text))


def read(content: bytes, name: object, encoding: str | None) -> Document:
    text = decoded(content, name, encoding)
    oversize.check_characters(len(text), name)
    return document_of(text, name)


def document_of(text: str, name: object) -> Document:
    """Cues are joined, since they break anywhere in a sentence. A lone speaker is not named."""
    lines = list(_spoken_lines(text, name))
    punctuated = 10 * sum(ends_sentence(line.text) for line in lines) >= len(lines)
    are_several = len({line.speaker for line in lines} - {""}) > 1
    turns: list[tuple[str, list[str]]] = []
    for before, line in zip([None, *lines], lines, strict=False):
        speaker = line.speaker if are_several else ""
        may_end = before is None or not punctuated or ends_sentence(before.text)
        if before is None or speaker != turns[-1][0] or (line.pause >= PAUSE and may_end):
            turns.append((speaker, []))
        turns[-1][1].append(line.text)
    return Document(
        tuple(
            Block.of(" ".join(texts), Kind.TURN if speaker else Kind.PARAGRAPH, speaker)
            for speaker, texts in turns
        )
    )


def _spoken_lines(text: str, name: object) -> Iterator[_Line]:
    cues = _cues(text, name)
    end, last = 0, ("", "")
    for cue, named in zip(cues, speeches_in([cue.text for cue in cues]), strict=True):
        speaker, speech = named or (cue.name, cue.text)
        parts = [speaker, *_VOICE.split(speech)]
        lines = [
            (" ".join(html.unescape(voice).split()), line)
            for voice, said in zip(parts[::2], parts[1::2], strict=True)
            for line in _shown(said)
        ]
        # Live captions show each line twice.
        rolls = cue.start <= end and lines[:1] == [last]
        for index, (voice, line) in enumerate(lines[rolls:]):
            yield _Line(line, voice, 0 if index else cue.start - end)
        end, last = cue.end, lines[-1] if lines else last


def _shown(text: str) -> Iterator[str]:
    lines = re.split(r"\\[Nn]", html.unescape(_MARKUP.sub(_unmarked, text)))
    return filter(None, (_NEW_SPEAKER.sub("", line.strip()) for line in lines))


def _cues(text: str, name: object) -> list["SSAEvent"]:
    from pysubs2 import SSAFile

    text = "\n".join(text.splitlines()).strip()
    kind = "ass" if text.startswith("[Script Info]") else "srt"
    if text.startswith("WEBVTT") or re.search(r"^\d\d:\d\d\.\d+ -->", text, re.MULTILINE):
        text, kind = _only_cues(text), "vtt"
    try:
        cues = SSAFile.from_string(re.sub(r"\n{3,}", "\n\n", text), kind, keep_html_tags=True)
    except Exception as error:  # a damaged file may raise anything
        raise UserError(f"{name} holds damaged subtitles ({error}); save it again") from None
    if text and not cues:
        raise UserError(f"{name} holds no timed subtitles; if it is plain text, name it .txt")
    return sorted((cue for cue in cues if not cue.is_comment), key=lambda cue: cue.start)


def _unmarked(markup: re.Match[str]) -> str:
    return " " if markup[0] in (r"\h", "<br>", "<br/>") else ""


def _only_cues(text: str) -> str:
    """pysubs2 would take WebVTT's notes, styles and names of cues for speech, a line with the
    times of two words for a cue's timing, and a last line of digits for the next cue's number.
    """
    cues = []
    for block in text.split("\n\n"):
        before, arrow, after = block.partition("-->")
        if arrow:
            end, _, speech = _WORD_TIME.sub("", after).partition("\n")
            timing = before.rpartition("\n")[2] + arrow + end
            cues.append(timing + "\n" + speech.strip().replace("\n", r"\N"))
    return "\n\n".join(cues)
