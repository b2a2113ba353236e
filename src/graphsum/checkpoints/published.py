"""The files that the 2020 release published, in the user's cache."""

import re
from pathlib import Path

from filelock import FileLock

from graphsum.checkpoints.downloads import fetch, unpack
from graphsum.corpus.folders import files_under
from graphsum.errors import UserError
from graphsum.files.cache import cache_folder
from graphsum.settings.download import DownloadSettings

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


def file_names(name: str) -> list[str]:
    if name not in FILES | GROUPS:
        raise UserError(f"nothing is named {name!r}; choose from {', '.join([*GROUPS, *FILES])}")
    return GROUPS.get(name, [name])


def download(name: str, settings: DownloadSettings) -> Path:
    """The file or, for an archive, the folder that it was unpacked to."""
    path = cache_folder() / "published" / Path(FILES[name]).name
    result = path.with_name(path.name.removesuffix(".tar.gz"))
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        if not result.is_dir():
            fetch(f"{settings.base_url.rstrip('/')}/{FILES[name]}", path, CHECKSUMS.get(name))
            if result != path:
                unpack(path, result)
    return result


def published_checkpoint(dataset: str, settings: DownloadSettings) -> Path:
    folder = download(f"{dataset}-checkpoint", settings)
    return _find(folder, r"(.*/)?word_embedding", "checkpoint")[0].parent


def published_test_set(dataset: str, settings: DownloadSettings) -> list[Path]:
    folder = download(f"{dataset}-data", settings)
    return _find(folder, r"(.*/)?(test/[^/]*|[^/]*\btest\b[^/]*)\.json", "test set")


def published_summaries(dataset: str, settings: DownloadSettings) -> tuple[Path, Path | None]:
    """The candidates, and the references beside them if there are any."""
    folder = download(f"{dataset}-summaries", settings)
    candidates = _find(folder, r".*\.candidate", ".candidate file")[0]
    gold = candidates.with_suffix(".gold")
    return candidates, gold if gold.exists() else None


def _find(folder: Path, pattern: str, what: str) -> list[Path]:
    """By name, since the layout inside the archives is not documented."""
    files = sorted(files_under(folder))
    found = [path for path in files if re.fullmatch(pattern, path.relative_to(folder).as_posix())]
    if not found:
        raise UserError(f"{folder} holds no {what}; remove it and its archive, and try again")
    return found
