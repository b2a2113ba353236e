import json
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from graphsum.models.start import start_paddle
from graphsum.runtime.paddle_state import prepare_for_paddle

ROOT = Path(__file__).parents[1]
prepare_for_paddle()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("cache")
    os.environ["GRAPHSUM_CACHE"] = str(folder)
    if hasattr(pytestconfig, "cache"):  # compile the kernels once, not at every run of the tests
        (folder / "kernels").symlink_to(pytestconfig.cache.mkdir("kernels"))


@pytest.fixture(scope="session")
def missing():
    """Call it with the reason why a test cannot run here."""
    return pytest.fail if os.environ.get("GRAPHSUM_REQUIRE_SHARED") else pytest.skip


@pytest.fixture(scope="session")
def perl(missing):
    probe = ["perl", "-MXML::Parser", "-MDB_File", "-e", "1"]
    if not shutil.which("perl") or subprocess.run(probe, capture_output=True).returncode:
        missing("ROUGE-1.5.5 needs Perl with XML::Parser (libxml-parser-perl)")


@pytest.fixture(scope="session")
def browser(missing):
    """Headless Chromium."""
    from selenium.webdriver import Chrome, ChromeOptions, ChromeService

    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        missing("pages are tested with chromium and chromedriver")
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium")
    off = ["gpu", "quic", "background-networking", "component-update", "sync", "dev-shm-usage"]
    switches = ["headless", "no-first-run", "window-size=1300,800", *(f"disable-{x}" for x in off)]
    for switch in switches + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{switch}")
    with Chrome(options, ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture(scope="session")
def examples_folder():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def shared(missing):
    """The folder of real data and of the release's recorded outputs, which cannot be committed."""
    folder = Path(os.environ.get("GRAPHSUM_SHARED", ROOT.parent / "shared")).resolve()
    if not (folder / "parity").is_dir():
        missing(f"{folder} has no recorded outputs; set GRAPHSUM_SHARED")
    return folder


@pytest.fixture
def cli(capsys):
    """Run a command in this process, and return its status, output and notes."""
    from graphsum.commands import main

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return subprocess.CompletedProcess(arguments, status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def command():
    """The words that start a command in a process of its own."""
    return lambda *arguments: [sys.executable, "-m", "graphsum", *map(str, arguments)]


@pytest.fixture(scope="session")
def newsroom(tmp_path_factory):
    """A folder with vocab.model and the shards train (22 stories), dev (5) and test (7).

    References differ in length. The third test cluster has no text.
    """
    from graphsum.corpus.newsroom import generate_stories
    from graphsum.data.preprocess import preprocess
    from graphsum.settings.data import ShardSettings
    from graphsum.text import train_vocabulary
    from graphsum.training.demo import write_corpus

    folder, stories = tmp_path_factory.mktemp("newsroom"), generate_stories(34, 0)
    texts = [text for s in stories for text in (*s.cluster.documents, *s.cluster.references)]
    train_vocabulary(texts, folder / "vocab.model", 200)
    for index, story in enumerate(stories):
        reference = " ".join(story.cluster.references[0].split()[: 3 + index * 5 % 11])
        documents = ("",) if index == 29 else story.cluster.documents[: 1 + index % 3]
        cluster = replace(story.cluster, documents=documents, references=(reference,))
        stories[index] = replace(story, cluster=cluster)
    for split, part in {"train": stories[:22], "dev": stories[22:27], "test": stories[27:]}.items():
        write_corpus(part, folder / f"{split}.jsonl")
        inputs, settings = [folder / f"{split}.jsonl"], ShardSettings(n_cpus=1)
        preprocess(inputs, folder / split, folder / "vocab.model", settings)
    return folder


@pytest.fixture(scope="session")
def tiny(newsroom):
    """The flags that train a tiny model into `folder`. An epoch is six updates."""

    def flags(folder, **changes):
        values = {
            "hidden_size": 16,
            "num_attention_heads": 2,
            "max_position_embeddings": 64,
            "enc_word_layers": 1,
            "enc_graph_layers": 1,
            "dec_graph_layers": 1,
            "max_para_num": 8,
            "max_para_len": 16,
            "max_tgt_len": 40,
            "max_out_len": 12,
            "batch_size": 4,
            "in_tokens": False,
            "learning_rate": 0.01,
            "warmup_steps": 0,
            "train_set": newsroom / "train",
            "checkpoints": folder,
            "threads": 1,
            "max_steps": 4,
            "skip_steps": 1,
            "beam_size": 3,
            "use_cuda": False,
            **changes,
        }
        return [f"--{name}={value}" for name, value in values.items() if value is not None]

    return flags


@pytest.fixture(scope="session")
def trained(tiny, newsroom, tmp_path_factory):
    """A run's folder with step_6 and step_12. Copy it before changing it."""
    from graphsum.commands import main

    folder = tmp_path_factory.mktemp("trained") / "run"
    flags = tiny(folder, max_steps=12, save_steps=6, test_set=newsroom / "test", min_out_len=3)
    assert main(["train", *flags]) == 0
    return folder


@pytest.fixture
def run_copy(trained, tmp_path):
    return Path(shutil.copytree(trained, tmp_path / "run"))


@pytest.fixture(scope="session")
def metrics():
    return lambda run: list(map(json.loads, (run / "metrics.jsonl").read_text().splitlines()))


@pytest.fixture(scope="session")
def contents():
    """The bytes of every file under a folder."""
    return lambda folder: {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.name != ".lock"
    }


@pytest.fixture
def refused(cli, contents, tmp_path):
    """Run a command that must end with one message and change no file. Returns the message."""

    def run(*arguments):
        before = contents(tmp_path)
        result = cli(*arguments)
        messages = [line for line in result.stderr.splitlines() if line.startswith("graphsum: ")]
        assert (result.returncode, result.stdout, len(messages)) == (2, "", 1), result.stderr
        assert contents(tmp_path) == before
        return messages[0]

    return run


@pytest.fixture
def under_launcher(tmp_path):
    """Run a script of src/ in two processes under Paddle's own launcher, on loopback."""

    def run(script, *arguments):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            master = f"127.0.0.1:{probe.getsockname()[1]}"
        logs = tmp_path / "launcher"
        words = [
            *(sys.executable, "-m", "paddle.distributed.launch", "--nproc_per_node", 2),
            *("--host", "127.0.0.1", "--master", master, "--log_dir", logs),
            *(ROOT / "src" / script, *arguments),
        ]
        environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
        result = subprocess.run(
            list(map(str, words)), env=environment, capture_output=True, timeout=300
        )
        assert result.returncode == 0, [path.read_text() for path in logs.glob("workerlog.*")]

    return run


@pytest.fixture(params=["fused", "portable"])
def each_kernel_form(request, monkeypatch):
    monkeypatch.setenv("GRAPHSUM_KERNELS", request.param)
    start_paddle(use_cuda=False, threads=1)
    from graphsum import kernels

    assert kernels.is_fused() == (request.param == "fused")
