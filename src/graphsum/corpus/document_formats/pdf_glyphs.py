"""What a PDF draws, by pdfminer, which is held to a budget because it sets itself none."""

import io
import math
import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import islice
from typing import Any

from pdfminer import pdftypes
from pdfminer.lzw import LZWDecoder
from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdffont import PDFFont, PDFType3Font, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import PDFStream, dict_value, int_value, resolve1, stream_value
from pdfminer.utils import Matrix, decode_text

from graphsum.corpus import oversize
from graphsum.corpus.document_formats.page_layout import STROKE, UNKNOWN, Glyph
from graphsum.runtime.errors import UserError

MAX_PAGES = 5_000
MAX_PAGE_GLYPHS = 100_000
MAX_EXPANSION = 100  # bytes unpacked for one of the file

_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|CMBX|SFBX", re.IGNORECASE)
_TEX_SYMBOLS = {0x00: "−", 0x30: "′", 0x36: STROKE}
_STRING = re.compile(rb"\([^()]*\)")
_LETTERS = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    **dict.fromkeys([*range(9), *range(14, 32), *range(0xD800, 0xF900)], UNKNOWN),
    0xAD: "-",
    0xF02D: "−",
    0xF020: " ",
    0xF0A7: "•",
    0xF0B7: "•",  # F0…: symbol fonts
}


class _Budget:
    def __init__(self, left: int, refusal: UserError) -> None:
        self.left, self.refusal = left, refusal

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            raise self.refusal


class _Stream(PDFStream):
    budget: _Budget

    def decode(self) -> None:
        """One filter at a time, each measured before it runs."""
        data = self.rawdata or b""
        if self.decipher:
            data = self.decipher(self.objid or 0, self.genno or 0, data, self.attrs)
        for packing, settings in self.get_filters():
            if packing in pdftypes.LITERALS_FLATE_DECODE:
                # Without its header, so that a wrong checksum, which is common, does no harm.
                data = zlib.decompressobj(-15).decompress(data[2:], max(self.budget.left, 0) + 1)
                self.budget.spend(len(data))
                data = zlib.compress(data, 0)  # pdfminer applies the predictor
            elif packing in pdftypes.LITERALS_LZW_DECODE:
                for piece in LZWDecoder(io.BytesIO(data)).run():
                    self.budget.spend(len(piece))
            elif packing in pdftypes.LITERALS_RUNLENGTH_DECODE:
                self.budget.spend(64 * len(data))
            elif packing in pdftypes.LITERALS_CCITTFAX_DECODE:
                raise ValueError("text is packed as a picture")
            data = PDFStream({"Filter": packing, "DecodeParms": settings}, data).get_data()
        self.data, self.rawdata = data, None


class _Parser(PDFParser):
    budget: _Budget

    def push(self, *entries: Any) -> None:
        for position, value in entries:
            if isinstance(value, PDFStream):
                stream = _Stream(value.attrs, value.rawdata or b"", value.decipher)
                stream.budget = self.budget
                super().push((position, stream))
            else:
                super().push((position, value))


class Page(PDFTextDevice):
    def __init__(self, fonts: PDFResourceManager, area: float, work: _Budget) -> None:
        super().__init__(fonts)
        self.glyphs: list[Glyph] = []
        self.area, self.work = area, work
        self.pictured = 0.0  # the area of its images
        self.drawing = 0  # bytes of instructions

    @property
    def is_picture(self) -> bool:
        """Letters that were turned into outlines are a long drawing."""
        is_drawn = self.pictured > 0 or self.drawing > 5_000
        return self.pictured > self.area / 2 or (is_drawn and not self.glyphs)

    def render_image(self, name: str, stream: PDFStream) -> None:
        a, b, c, d, _, _ = self.ctm or (0,) * 6
        self.pictured += abs(a * d - b * c)

    def render_char(
        self, matrix: Matrix, font: PDFFont, size: float, scaling: float, rise: float, cid: int,
        *_: Any,
    ) -> float:  # fmt: skip
        text, width, em, bold = _letter(font, cid)
        advance = width * size * scaling
        a, b, c, d, x, y = matrix
        x, y = x + c * rise, y + d * rise
        if font.is_vertical():
            a, b, c, d = -c, -d, a, b
        scale = math.hypot(a, b)
        if height := scale and abs(em * size * (a * d - b * c)) / scale:
            cos, sin = math.copysign(1, size) * a / scale, math.copysign(1, size) * b / scale
            left, angle = x * cos + y * sin, round(math.degrees(math.atan2(sin, cos)) / 15) % 24
            right = left + abs(advance) * scale
            self.glyphs.append(Glyph(text, left, right, x * sin - y * cos, height, bold, angle))
        if len(self.glyphs) > MAX_PAGE_GLYPHS:
            raise self.work.refusal
        return advance


class _Interpreter(PDFPageInterpreter):
    device: Page

    def execute(self, streams: Sequence[object]) -> None:
        """Forms are paid for each time they are drawn. Mere lines and curves are skipped."""
        code = b" ".join(stream_value(stream).get_data() for stream in streams)
        self.device.drawing += len(code)
        shows = any(operator in code for operator in (b"BT", b"Do", b"BI"))
        self.device.work.spend(200 + (len(code) if shows else len(code) // 100))
        if shows:
            super().execute(streams)

    def do_Do(self, xobjid_arg: Any) -> None:  # noqa: N802
        super().do_Do(xobjid_arg)
        self.device.set_ctm(self.ctm)  # pdfminer leaves the form's in place


@lru_cache(maxsize=4096)
def _letter(font: PDFFont, cid: int) -> tuple[str, float, float, bool]:
    """Its text, its width, the height of its font at size 1, and whether it is bold."""
    text, em = _TEX_SYMBOLS.get(cid, UNKNOWN) if "CMSY" in str(font.fontname) else UNKNOWN, 1.0
    with suppress(PDFUnicodeNotDefined):
        text = font.to_unichr(cid)[:16].translate(_LETTERS)
    if isinstance(font, PDFType3Font):  # which may be drawn in any unit
        widest = max(font.widths.values(), default=0) * abs(font.hscale)
        em = widest if widest > 2 or 0 < widest < 0.2 else 1.0
    return text, font.char_width(cid), em, bool(_BOLD.search(str(font.fontname)))


class PdfFile:
    def __init__(self, content: bytes, name: object) -> None:
        self.name = name
        self.allowed = min(oversize.MAX_FILE_BYTES, 500_000 + MAX_EXPANSION * len(content))
        self.refusal = oversize.OversizeError(
            name,
            f"over the limit for a PDF of {MAX_PAGES:,} pages, {MAX_PAGE_GLYPHS:,} characters "
            f"on a page, or {self.allowed:,} bytes unpacked; summarize it in parts",
        )
        parser = _Parser(io.BytesIO(content))
        parser.budget = _Budget(self.allowed, self.refusal)
        with self._reading():
            self.document = PDFDocument(parser)

    def stated(self, field: str) -> str:
        with self._reading():
            value = resolve1(self.document.info[0].get(field)) if self.document.info else None
        return " ".join(decode_text(value).split()) if isinstance(value, bytes) else ""

    def pages(self) -> Iterator[Page]:
        fonts, work = PDFResourceManager(), _Budget(self.allowed, self.refusal)
        characters = _Budget(oversize.MAX_CHARACTERS, oversize.too_large(self.name))
        with self._reading():
            for source in self._measured_pages():
                left, bottom, right, top = source.mediabox
                page = Page(fonts, abs((right - left) * (top - bottom)), work)
                _Interpreter(fonts, page).process_page(source)
                characters.spend(len(page.glyphs))
                yield page

    def _measured_pages(self) -> list[PDFPage]:
        """Drawing is slow, so what can be seen to be too much is refused before it starts."""
        stated = int_value(dict_value(self.document.catalog.get("Pages")).get("Count", 0))
        if stated > MAX_PAGES:
            raise self.refusal
        pages = list(islice(PDFPage.create_pages(self.document), MAX_PAGES + 1))
        if len(pages) > MAX_PAGES:
            raise self.refusal
        work = _Budget(self.allowed, self.refusal)
        characters = _Budget(oversize.MAX_CHARACTERS, oversize.too_large(self.name))
        for code in (stream_value(part).get_data() for page in pages for part in page.contents):
            work.spend(len(code))
            rest, strings = _STRING.subn(b"", code)
            characters.spend(len(code) - len(rest) - 2 * strings)
        return pages

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except UserError:
            raise
        except PDFEncryptionError:
            fault = "is locked with a password; save a copy without one"
            raise UserError(f"{self.name} {fault}") from None
        except Exception as error:  # a damaged file may raise anything
            fault = f"is not a readable PDF ({error!s:.80}); save it again"
            raise UserError(f"{self.name} {fault}") from None
