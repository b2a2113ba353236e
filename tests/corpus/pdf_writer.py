"""A small writer of PDFs. It needs no library, so it shares no fault with the reader."""

import textwrap
import zlib

from graphsum.corpus.document import Kind, Style

PICTURE = b"q 612 0 0 792 0 0 cm /Picture Do Q"
_FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "fixed": "Courier"}
_EXTRA = {"−": "\x01", "ﬁ": "\x02", "ı": "\x03", "ˇ": "\x04", "א": "\x05", "ב": "\x06"}
_ENCODING = (
    "<</BaseEncoding/WinAnsiEncoding/Differences[1/minus/fi/dotlessi/caron/uni05D0/uni05D1]>>"
)


def shown(words):
    code = words.translate(str.maketrans(_EXTRA)).encode("cp1252")
    return b"(%s) Tj " % code.replace(b"\\", b"\\\\").replace(b"(", b"\\(").replace(b")", b"\\)")


def text(words, x=72, y=700, size=11, font="plain"):
    """`^{…}` is raised and `_{…}` is lowered. The font "unnamed" has no map to letters."""
    code = b"BT /%s %g Tf %g %g Td " % (font.encode(), size, x, y)
    for index, part in enumerate(words.replace("^{", "}^").replace("_{", "}_").split("}")):
        rise = {"^": 0.35, "_": -0.2}.get(part[:1], 0) if index else 0
        code += b"/%s %g Tf %g Ts " % (font.encode(), size * (0.65 if rise else 1), rise * size)
        code += shown(part[1:] if rise else part)
    return code + b"0 Ts ET\n"


def lines(rows, x=72, y=700, size=11, font="plain", step=14):
    return b"".join(text(row, x, y - step * i, size, font) for i, row in enumerate(rows))


def stream(code, entries="", packings=1):
    for _ in range(packings):
        code = zlib.compress(code)
    head = f"<<{entries}/Length {len(code)}/Filter[{'/FlateDecode' * packings}]>>"
    return head.encode() + b"\nstream\n" + code + b"\nendstream"


def pdf(pages, info="", forms=(), packings=1, trailer=""):
    """Each page and each form is its drawing code. Forms are named /Form0, /Form1 and so on."""
    fonts = "".join(
        f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{base}/Encoding{_ENCODING}>>"
        for name, base in _FONTS.items()
    )
    fonts += (
        "/unnamed<</Type/Font/Subtype/Type0/BaseFont/A/Encoding/Identity-H/DescendantFonts[<<"
        "/Type/Font/Subtype/CIDFontType2/BaseFont/A/DW 500"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)>>>>]>>"
    )
    named = "".join(f"/Form{index} {6 + index} 0 R" for index in range(len(forms)))
    first = 6 + len(forms)
    kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 612 792]>>".encode(),
        f"<</Font<<{fonts}>>/XObject<</Picture 5 0 R{named}>>>>".encode(),
        f"<<{info}>>".encode(),
        stream(b"\0", "/Subtype/Image/Width 1/Height 1/BitsPerComponent 8/ColorSpace/DeviceGray"),
        *(stream(form, "/Subtype/Form/BBox[0 0 612 792]") for form in forms),
    ]
    for page in pages:
        entries = b"/Type/Page/Parent 2 0 R/Resources 3 0 R/Contents %d 0 R" % (len(objects) + 2)
        objects += [b"<<%s>>" % entries, stream(page, packings=packings)]
    content, places = bytearray(b"%PDF-1.4\n"), []
    for number, body in enumerate(objects, 1):
        places.append(b"%010d 00000 n \n" % len(content))
        content += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    end = f"trailer\n<</Size {size}/Root 1 0 R/Info 4 0 R{trailer}>>\nstartxref\n{len(content)}\n"
    table = b"xref\n0 %d\n0000000000 65535 f \n" % size + b"".join(places)
    return bytes(content) + table + end.encode() + b"%%EOF\n"


def _marked(spans):
    forms = {Style.PLAIN: "%s", Style.SUPERSCRIPT: "^{%s}", Style.SUBSCRIPT: "_{%s}"}
    return "".join(forms[span.style] % span.text for span in spans)


def from_blocks(blocks):
    """Headings, paragraphs, list items and rows of short cells, in Windows-1252, on one page.

    The page is as long as it needs to be. A table needs two printed rows to be seen as one.
    """
    code, y, before = b"", 740, None
    for block in blocks:
        if block.kind is Kind.TABLE_ROW:
            rows = [("plain", [_marked(cell.spans) for cell in block.cells])]
            if before is not Kind.TABLE_ROW and any(cell.column for cell in block.cells):
                rows.insert(0, ("bold", [cell.column for cell in block.cells]))
            for font, row in rows:
                code += b"".join(text(c, 72 + 200 * i, y, font=font) for i, c in enumerate(row))
                y -= 24
        else:
            size, font = (11, "plain")
            if block.kind is Kind.HEADING:
                size, font = max(12, 20 - 2 * block.level), "bold"
            is_item = block.kind is Kind.LIST_ITEM
            rows = textwrap.wrap(
                _marked(block.spans), 80, break_on_hyphens=False, break_long_words=False
            )
            code += text("•", 72, y) if is_item else b""
            code += lines(rows, 72 + 18 * is_item, y, size, font, 1.3 * size)
            y -= 1.3 * size * len(rows) + 14
        before = block.kind
    return pdf([code])
