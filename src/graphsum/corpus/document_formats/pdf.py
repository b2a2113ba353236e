"""The text layer of a PDF, and what of the file has none."""

import re
from collections.abc import Sequence
from itertools import groupby

from graphsum.corpus.document import Document
from graphsum.corpus.document_formats import page_layout, printed
from graphsum.runtime.errors import UserError, required_packages

STAMP_CHARACTERS = 60  # a scan may carry so many, such as a date or a case number


def read(content: bytes, name: object, encoding: str | None = None) -> Document:
    with required_packages():
        from graphsum.corpus.document_formats.pdf_glyphs import PdfFile

    file = PdfFile(content, name)
    pages, scans, garbled = [], [], []
    for number, page in enumerate(file.pages(), 1):
        runs = page_layout.runs(page.glyphs)
        legible = page_layout.legible(runs)
        if len(legible) < len(runs):
            garbled.append(number)
        elif page.is_picture and len(page.glyphs) < STAMP_CHARACTERS:
            scans.append(number)
        pages.append(page_layout.lines(legible, number))
    if not any(pages):
        fault = "whose fonts do not name their letters" if garbled else "such as a scan"
        raise UserError(f"{name} is a PDF without text to read, {fault}; run OCR on it first")
    unread = {
        "{}, with no text, such as a scan": scans,
        "text on {}, in a font that does not name its letters": garbled,
    }
    blocks = tuple(printed.blocks(pages))
    # Programs fill these in with a file's name, a login or what a template held. Dates are
    # those of the file, not of the text.
    front = _words(" ".join(line.text for page in pages[:2] for line in page))
    title, author = (
        stated if len(stated) > 4 and _words(stated) in front else ""
        for stated in map(file.stated, ("Title", "Author"))
    )
    phrases = (form.format(_listed(some, len(pages))) for form, some in unread.items() if some)
    return Document(blocks, title=title, author=author, unread=tuple(phrases))


def _words(text: str) -> str:
    return " {} ".format(" ".join(re.findall(r"\w+", text.casefold())))


def _listed(numbers: Sequence[int], total: int) -> str:
    stretches = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in stretch] for _, stretch in stretches)
    named = [f"{span[0]} to {span[-1]}" if span[1:] else str(span[0]) for span in spans]
    return f"{len(numbers)} of {total} pages ({', '.join(named[:8] + ['…'] * (len(named) > 8))})"
