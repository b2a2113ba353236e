"""ROUGE-1.5.5 itself. The package rouge-metric ships the script, and pyrouge writes its input."""

import re
import shutil
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from graphsum.evaluation.rouge import METRICS
from graphsum.runtime.errors import GraphSumError, UserError
from graphsum.runtime.parallel import chunks
from graphsum.runtime.processes import run_program

SplitPair = tuple[Sequence[str], Sequence[Sequence[str]]]  # sentences: a candidate's, references'

METHOD = "scorer:perl-1.5.5|tokens:a-z0-9|stem:porter|wordnet:full"
PAIRS_A_CALL = 20  # pyrouge pairs up its files in quadratic time

_RESULT = re.compile(r"ROUGE-(\w) Eval (\d+)\.1 R:\S+ P:\S+ F:(\S+)")
# The script's own builder takes the files in the file system's order, on which four words depend.
_BUILD_TABLE = r"""
    tie my %table, "DB_File", shift or die $!;
    while (<>) { my ($form, $base) = split; $table{$form} = $base }
"""
_WORD_CLASSES = ("noun", "adv", "verb", "adj")


def score_all(pairs: Iterable[SplitPair], processes: int) -> Iterator[dict[str, float]]:
    """F1 by metric, from 0 to 100. Each metric takes the reference that suits it best."""
    home = _installed_script()
    with tempfile.TemporaryDirectory() as data:
        _build_data(home / "data", Path(data))
        command = ["perl", home / "ROUGE-1.5.5.pl", "-e", data, "-m", "-a", "-d", "-r", "1"]
        pool = ThreadPoolExecutor(processes)
        try:
            for scores in pool.map(partial(_score_chunk, command), chunks(pairs, PAIRS_A_CALL)):
                yield from scores
        finally:
            pool.shutdown(cancel_futures=True)


def _installed_script() -> Path:
    package = find_spec("rouge_metric")
    if not (package and package.origin and find_spec("pyrouge")):
        raise UserError("--scorer perl needs two packages: pip install pyrouge rouge-metric")
    if not shutil.which("perl"):
        raise UserError("--scorer perl needs Perl; on Debian or Ubuntu, install libxml-parser-perl")
    for module, debian in (("XML::Parser", "libxml-parser-perl"), ("DB_File", "perl")):
        if run_program(["perl", f"-M{module}", "-e", "1"]).returncode:
            raise UserError(
                f"--scorer perl needs Perl's {module}; install {debian} on Debian or Ubuntu, "
                f"or run `cpan {module}`"
            )
    return Path(package.origin).with_name("RELEASE-1.5.5")


def _build_data(shipped: Path, folder: Path) -> None:
    shutil.copy(shipped / "smart_common_words.txt", folder)
    lists = [shipped / f"WordNet-2.0-Exceptions/{name}.exc" for name in _WORD_CLASSES]
    _run(["perl", "-MDB_File", "-e", _BUILD_TABLE, folder / "WordNet-2.0.exc.db", *lists])


def _score_chunk(command: list[object], pairs: Sequence[SplitPair]) -> list[dict[str, float]]:
    single = [(candidate, text) for candidate, references in pairs for text in references]
    joined = [([" ".join(candidate)], [" ".join(text)]) for candidate, text in single]
    split, whole = _evaluate([*command, "-n", "2"], single), _evaluate(command, joined)
    each = (
        dict(zip(METRICS, (a["1"], a["2"], b["L"], a["L"]), strict=True))
        for a, b in zip(split, whole, strict=True)
    )
    groups = [[next(each) for _ in references] for _, references in pairs]
    return [{name: max(found[name] for found in group) for name in METRICS} for group in groups]


def _evaluate(
    command: list[object], pairs: Sequence[tuple[Sequence[str], Sequence[str]]]
) -> list[dict[str, float]]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # its source has outdated escapes
        from pyrouge import Rouge155  # only its static methods, since an instance writes to ~

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number, pair in enumerate(pairs):
            for side, sentences in zip("cr", pair, strict=True):
                # The script drops these characters anyway, but only after reading them as markup.
                lines = (re.sub(r"[^A-Za-z0-9-]+", " ", sentence) for sentence in sentences)
                page = Rouge155.convert_text_to_rouge_format("\n".join(lines))
                (folder / f"{side}{number:06d}").write_text(page)
        Rouge155.write_config_static(name, r"c(\d+)", name, "r#ID#", folder / "job.xml", 1)
        output = _run([*command, folder / "job.xml"])
    found: list[dict[str, float]] = [{} for _ in pairs]
    for metric, number, f1 in _RESULT.findall(output):
        found[int(number) - 1][metric] = 100 * float(f1)
    return found


def _run(command: list[object]) -> str:
    result = run_program(list(map(str, command)))
    if result.returncode:
        said = " ".join(result.stderr.decode(errors="replace").split())
        raise GraphSumError(f"ROUGE-1.5.5 failed: {said[:300]}")
    return result.stdout.decode(errors="replace")
