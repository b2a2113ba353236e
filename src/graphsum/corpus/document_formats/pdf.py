"""The text layer of a PDF."""

import io
from collections.abc import Iterator

from graphsum.runtime.errors import UserError


def pages(content: bytes, name: object) -> Iterator[str]:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    try:
        for page in PdfReader(io.BytesIO(content)).pages:
            yield page.extract_text().encode("utf-8", "replace").decode()
    except FileNotDecryptedError:
        raise UserError(f"{name} is locked with a password; save a copy without one") from None
    except Exception as error:  # a damaged file may raise anything
        raise UserError(f"{name} is not a readable PDF ({error}); save it again") from None
