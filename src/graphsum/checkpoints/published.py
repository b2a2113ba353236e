"""The files that the 2020 release published, in the user's cache."""

import re
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from graphsum.corpus.folders import files_under
from graphsum.runtime.archives import unpack
from graphsum.runtime.downloads import fetch
from graphsum.runtime.errors import UserError
from graphsum.runtime.folders import cache_folder
from graphsum.settings.run import DownloadSettings

FILES = {
    "vocab": "vocab/spm9998_3.model",
    "multinews-checkpoint": "trained_models/graphsum_multinews/step_42976.tar.gz",
    "multinews-data": "data/MultiNews_data_tfidf_30_paddle.tar.gz",
    "multinews-summaries": "generated_summaries/graphsum_multinews_results.tar.gz",
    "wikisum-checkpoint": "trained_models/graphsum_wikisum/step_308000.tar.gz",
    "wikisum-data": "data/WikiSum_data_tfidf_40_paddle.tar.gz",
    "wikisum-summaries": "generated_summaries/graphsum_wikisum_results.tar.gz",
}
# The release published no checksums. This is that of the copy in its repository.
CHECKSUMS = {"vocab": "e5cca087a7c46e72c177bd37ea81723ad831c54f86fdeb0a70d7ae00b0108d52"}
GROUPS = {
    "all": list(FILES),
    **{d: ["vocab", *(n for n in FILES if n.startswith(d))] for d in ("multinews", "wikisum")},
    **{f"graphsum-{d}": ["vocab", f"{d}-checkpoint"] for d in ("multinews", "wikisum")},
}


class Part(NamedTuple):
    """Some of an archive's files, known by name since the layout inside is not documented."""

    suffix: str  # of their folder
    pattern: str


WHOLE = Part("", ".*")
WEIGHTS = Part("-weights", r"(?!.*_(moment[12]|beta[12]_pow_acc)_0$).*")  # without Adam's state
TEST_SET = Part("-test", r"(.*/)?(test/[^/]*|[^/]*\btest\b[^/]*)\.json")


def download(name: str, settings: DownloadSettings, part: Part = WHOLE) -> Path:
    """The file or, for an archive, a folder that holds at least `part` of it."""
    path = cache_folder() / "published" / Path(FILES[name]).name
    url = f"{settings.base_url.rstrip('/')}/{FILES[name]}"
    whole = path.with_name(path.name.removesuffix(".tar.gz"))
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        if whole == path:
            fetch(url, path, CHECKSUMS.get(name))
            return path
        folder = whole if whole.is_dir() else whole.with_name(whole.name + part.suffix)
        if not folder.is_dir():
            # Unpacked, an archive is at least as large again.
            fetch(url, path, CHECKSUMS.get(name), copies=2 if part == WHOLE else 1)
            unpack(path, folder, part.pattern)
        return folder


def published_checkpoint(dataset: str, settings: DownloadSettings) -> Path:
    folder = download(f"{dataset}-checkpoint", settings, WEIGHTS)
    return _find(folder, r"(.*/)?word_embedding", "checkpoint")[0].parent


def published_test_set(dataset: str, settings: DownloadSettings) -> list[Path]:
    return _find(download(f"{dataset}-data", settings, TEST_SET), TEST_SET.pattern, "test set")


def published_summaries(dataset: str, settings: DownloadSettings) -> tuple[Path, Path | None]:
    """The candidates, and the references beside them if there are any."""
    folder = download(f"{dataset}-summaries", settings)
    found = _find(folder, r".*\.candidate", ".candidate file")
    candidates = min(found, key=lambda path: "test" not in path.name)
    gold = candidates.with_suffix(".gold")
    return candidates, gold if gold.exists() else None


def _find(folder: Path, pattern: str, what: str) -> list[Path]:
    files = sorted(files_under(folder))
    found = [path for path in files if re.fullmatch(pattern, path.relative_to(folder).as_posix())]
    if not found:
        raise UserError(
            f"{folder} holds no {what}; to download it again, remove it and its archive"
        )
    return found
