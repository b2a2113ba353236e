"""Multi-News (Fabbri et al. 2019) from its authors' data set on Hugging Face, whole or cut."""

import gzip
import json
import os
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from filelock import FileLock

from graphsum.corpus import read_corpus
from graphsum.extractive.lead import share_budget
from graphsum.runtime.console import log
from graphsum.runtime.downloads import fetch
from graphsum.runtime.files import atomic_file, require_space
from graphsum.runtime.folders import cache_folder
from graphsum.runtime.identity import file_sha256
from graphsum.settings.run import RELEASE_HOST, DownloadSettings
from graphsum.text.spacing import set_apart

REMOTE_FOLDER = "datasets/alexfabbri/multi_news/resolve/main/data"
# Bytes and SHA-256, as TensorFlow Datasets records them for these addresses.
FILES = {
    "train.src.cleaned": (
        547_512_283,
        "627781c8ce55d528fcdacd495db45583a915e2d24b7983b0a5a6693ede933bb1",
    ),
    "train.tgt": (58_793_912, "e9e82b8f413b0f1ed4eb7c883f93bb744f829c218c1608b6ba7615d687d07121"),
    "val.src.cleaned": (
        66_875_522,
        "f0a43902da366eea2b882e39ddd4c0975ad44aba6b61095a2ea90362e9e2bb65",
    ),
    "val.tgt": (7_295_302, "bb08a078e0cb2b8ca9cc0fe3bfbe9d4098dee706bd00eb97449155e41b880157"),
    "test.src.cleaned": (
        68_999_509,
        "138d3ac2dc899cbcd2e3745aaa94d1c1db55fb7058d9df4ba3ef2dac05a3a186",
    ),
    "test.tgt": (7_309_099, "fa97cf91a62ae82a0af6da88f2ddf8e06eb4e3b90f7971d8e0c516436518fae3"),
}
SOURCES = {"train": "train.src.cleaned", "valid": "val.src.cleaned", "test": "test.src.cleaned"}
CUT_TOKENS = 500


def whole_corpus(settings: DownloadSettings) -> Path:
    """The folder of the six line files."""
    folder = _folder("multinews-corpus")
    with FileLock(folder / ".lock"):
        if missing := [name for name in FILES if not (folder / name).exists()]:
            log.info("Multi-News is for non-commercial research and educational purposes only.")
            require_space(folder, sum(FILES[name][0] for name in missing), "Multi-News")
        for name, (_, sha256) in FILES.items():
            fetch(f"{_host(settings)}/{REMOTE_FOLDER}/{name}", folder / name)
            if file_sha256(folder / name) != sha256:  # its authors may revise it
                log.info(
                    f"{folder / name} has another checksum than the known version, so scores may "
                    "not be comparable; to download it again, remove it"
                )
    return folder


def cut_corpus(settings: DownloadSettings) -> Path:
    """The folder of Multi-News-500: a JSON Lines file for each split."""
    folder = _folder("multinews-500")
    with FileLock(folder / ".lock"):
        paths = {folder / f"{split}.jsonl.gz": source for split, source in SOURCES.items()}
        if missing := [path for path in paths if not path.exists()]:
            whole = whole_corpus(settings)
            for path in missing:
                log.info(f"cutting {paths[path]} to {CUT_TOKENS} tokens a cluster")
                _write_cut(whole / paths[path], path)
    return folder


CORPORA = {"multinews-corpus": whole_corpus, "multinews-500": cut_corpus}


def _truncated(documents: Sequence[str], tokens: int) -> list[str]:
    """Fabbri et al.'s cut: the start of each document. Punctuation counts, and no word is split."""
    words = [document.split()[:tokens] for document in documents]
    ends = [list(accumulate(len(set_apart(word)) for word in own)) for own in words]
    shares = share_budget([own[-1] if own else 0 for own in ends], tokens)
    return [
        " ".join(own[: bisect_right(own_ends, share)])
        for own, own_ends, share in zip(words, ends, shares, strict=True)
    ]


def _folder(name: str) -> Path:
    folder = cache_folder() / "published" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _host(settings: DownloadSettings) -> str:
    hub = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    return (hub if settings.base_url == RELEASE_HOST else settings.base_url).rstrip("/")


def _write_cut(source: Path, path: Path) -> None:
    """With no name or time in gzip's header, so that every run writes the same bytes."""
    with (
        atomic_file(path) as scratch,
        scratch.open("wb") as file,
        gzip.GzipFile("", "wb", fileobj=file, mtime=0) as zipped,
    ):
        for cluster in read_corpus(source, encoding="utf-8"):
            documents = _truncated(cluster.documents, CUT_TOKENS)
            row = {"documents": documents, "summary": "".join(cluster.references)}
            zipped.write(f"{json.dumps(row, ensure_ascii=False)}\n".encode())
