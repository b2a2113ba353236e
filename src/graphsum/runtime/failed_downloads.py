"""What a failed download leaves under the name of the file that was wanted."""

import re
from pathlib import Path

from graphsum.runtime.errors import UserError

_POINTER = re.compile(rb"version https://(git-lfs|hawser)\.github\.com/spec/v1\s+(oid|ext-)")
_PAGE = re.compile(
    rb"(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype\s+html|html|head|Error>\s*<Code)[\s>]",
    re.IGNORECASE,
)
# The whole of what GitHub and Hugging Face send in place of a file.
_REFUSAL = re.compile(
    rb"[45]\d\d:? (Not Found|Forbidden|Unauthorized|Too Many Requests|Invalid request)"
    rb"|(Entry|Repository|Revision) not found|Invalid username or password\."
    rb'|Access to (model|dataset) \S+ is restricted[^\n]*|\{"error": ?"[^"]*"\}'
)
_NAME_OF_A_PAGE = re.compile(r"\.([sx]?html?|php|aspx?|jsp)(\.gz)?$", re.IGNORECASE)


def refuse_failed_download(*paths: Path) -> None:
    """A file that is missing is left for its reader to report."""
    for path in filter(Path.is_file, paths):
        with path.open("rb") as stream:
            start = stream.read(1024).removeprefix(b"\xef\xbb\xbf").strip()
        if _POINTER.match(start):
            raise UserError(
                f"{path} is a Git LFS pointer, not the data; "
                "run `git lfs pull`, or download it again"
            )
        if _REFUSAL.fullmatch(start):
            raise UserError(f"{path} is a server's error message, not the data; download it again")
        if _PAGE.match(start) and not _NAME_OF_A_PAGE.search(path.name):
            raise UserError(
                f"{path} is a web page, not the data; download it again "
                "(to summarize the page itself, end its name with .html)"
            )
