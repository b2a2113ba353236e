"""Unpacking a tar archive, so that its folder appears whole or not at all."""

import re
import shutil
import tarfile
import zlib
from gzip import BadGzipFile
from pathlib import Path, PurePosixPath

from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import atomic_folder, require_space


def unpack(archive: Path, folder: Path, wanted: str = ".*") -> None:
    """Write the files whose paths match `wanted`."""
    log.info(f"unpacking {archive.name} to {folder}")
    try:
        with atomic_folder(folder) as scratch, tarfile.open(archive) as content:
            for member in content:
                name = PurePosixPath(member.name)
                if member.isdir() or not re.fullmatch(wanted, str(name), re.DOTALL):
                    continue
                if name.is_absolute() or ".." in name.parts or not member.isfile():
                    raise UserError(
                        f"{archive} has a link, or a path outside its folder ({member.name!r}), "
                        "so nothing was unpacked; remove it, and get it from a source you trust"
                    )
                require_space(folder.parent, member.size, f"{name} of {archive.name}")
                _copy(content, member, scratch / name)
            while content.fileobj.read(1 << 20):  # gzip's checksum comes last
                pass
    except (tarfile.TarError, EOFError, zlib.error, BadGzipFile):
        raise UserError(f"{archive} is cut or damaged; remove it, and it is downloaded") from None


def _copy(content: tarfile.TarFile, member: tarfile.TarInfo, path: Path) -> None:
    """The bytes alone, without owner or mode. `extract` has no filter before Python 3.11.4."""
    source = content.extractfile(member)
    assert source, "it is a regular file"
    path.parent.mkdir(parents=True, exist_ok=True)
    with source, path.open("wb") as file:
        shutil.copyfileobj(source, file)
