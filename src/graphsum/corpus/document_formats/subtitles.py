"""What is spoken in SubRip, WebVTT and SubStation files."""

import html
import re
from collections.abc import Iterator

from graphsum.runtime.errors import UserError

PAUSE = 2000  # milliseconds of silence that may end a paragraph

_START = re.compile(r"\s*(WEBVTT\s|1\s+\d+:\d\d:\d\d[,.]\d+ *--> *\d)")
_MARKUP = re.compile(r"<rt>[^<]*|</?[A-Za-z\d][^<>]*>|\{\\[^{}]*\}|\\h")
_NEW_SPEAKER = re.compile(r"^(>>+|[-–](?!\d))\s*")
_STOP = re.compile(r"""[.!?。！？]["'”’)]*$""")


def is_subtitles(text: str) -> bool:
    return bool(_START.match(text))


def paragraphs(text: str, name: object) -> Iterator[str]:
    """Cues are joined, since they break anywhere in a sentence."""
    lines = list(_spoken_lines(text, name))
    punctuated = 10 * sum(bool(_STOP.search(line)) for _, line in lines) >= len(lines)
    paragraph: list[str] = []
    for pause, line in lines:
        if paragraph and pause >= PAUSE and (not punctuated or _STOP.search(paragraph[-1])):
            yield " ".join(paragraph)
            paragraph = []
        paragraph.append(line)
    yield " ".join(paragraph)


def _spoken_lines(text: str, name: object) -> Iterator[tuple[int, str]]:
    """Each with the pause before it."""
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
    end, last = 0, ""
    for cue in sorted((cue for cue in cues if not cue.is_comment), key=lambda cue: cue.start):
        shown = re.split(r"\\[Nn]", html.unescape(_MARKUP.sub(_unmarked, cue.text)))
        lines = list(filter(None, (_NEW_SPEAKER.sub("", line.strip()) for line in shown)))
        rolls = cue.start <= end and lines[:1] == [last]  # live captions show each line twice
        for index, line in enumerate(lines[rolls:]):
            yield 0 if index else cue.start - end, line
        end, last = cue.end, lines[-1] if lines else last


def _unmarked(markup: re.Match[str]) -> str:
    return " " if markup[0] in (r"\h", "<br>", "<br/>") else ""


def _only_cues(text: str) -> str:
    """pysubs2 would take WebVTT's notes, styles and names of cues for speech."""
    cues = []
    for block in text.split("\n\n"):
        before, arrow, after = block.partition("-->")
        if arrow:
            cues.append(before.rpartition("\n")[2] + arrow + after)
    return "\n\n".join(cues)
