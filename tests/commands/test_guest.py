"""GraphSum inside another program. Each test has a new process, which has not imported Paddle."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

STATE = """
import logging, os, random, signal, sys
import numpy as np

def state():
    loggers = [logging.root, *map(logging.getLogger, ["graphsum", "gensim", "trafilatura"])]
    return {
        "handlers": [signal.getsignal(number) for number in signal.valid_signals()],
        "masks": [line for line in open("/proc/self/status") if line[:6] in ("SigCgt", "SigIgn")],
        "logging": [(x.level, x.propagate, x.disabled, x.filters[:]) for x in loggers],
        "root handlers": logging.root.handlers[:] + loggers[1].handlers,
        "environment": dict(os.environ),
        "folder": (os.getcwd(), os.listdir()),
        "random": hash(random.getstate()),
        "NumPy": hash((*np.random.get_state()[1].tolist(), np.random.get_state()[2])),
    }
"""
EVERY_KIND = f"""{STATE}
import threading
threading.Thread().start()  # with its first thread, the C library takes two signals of its own
stopped = []
signal.signal(signal.SIGTERM, lambda *_: stopped.append(True))
before = state()

def check(name):
    changed = {{key: (before[key], new) for key, new in state().items() if new != before[key]}}
    assert not changed, (name, changed)

import graphsum
examples, checkpoint, newsroom, scratch = sys.argv[1:]
documents = graphsum.read_documents(examples + "/harbour-flood").documents
story = next(graphsum.read_corpus(newsroom + "/test.jsonl")).documents
check("reading")
salience = graphsum.train(
    model_name="salience", train_set=newsroom + "/train.jsonl", checkpoints=scratch + "/salience"
)
check("salience")
for model, settings in [
    ("graphrank", {{"graph_type": "topic"}}), ("lead", {{}}), ("lexrank", {{}}), (salience, {{}}),
    (checkpoint, {{}}), ("bart", {{"encoder": "facebook/bart-base", "beam_size": 1}}),
]:
    texts = story if model == checkpoint else documents
    assert graphsum.Summarizer.load(model, threads=1, **settings).summarize(texts, 30).text
    check(model)
chinese = graphsum.read_documents(examples + "/qinghe-library").documents
graphsum.Summarizer.load().summarize(chinese)
check("Chinese")
graphsum.verify([documents], ["The town was flooded."], threads=1)
check("verify")

import paddle
paddle.seed(5)
wanted = paddle.rand([3]).tolist()
paddle.seed(5)
run = graphsum.train(
    init_pretraining_params=checkpoint, train_set=newsroom + "/train", max_steps=2, threads=1,
    checkpoints=scratch + "/run", log_file=scratch + "/log", verbose=True,
)
decoded = graphsum.infer(init_checkpoint=run, test_set=newsroom + "/dev", decode_path=scratch)
graphsum.compare([decoded], newsroom + "/dev.jsonl")
check("train, infer and compare")
assert paddle.rand([3]).tolist() == wanted
signal.raise_signal(signal.SIGTERM)
assert stopped
"""
FOUR_THREADS = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
import graphsum

model, corpus = sys.argv[1:]
clusters = [c.documents for c in graphsum.read_corpus(corpus)][:4]
summarizer, together = graphsum.Summarizer.load(model), threading.Barrier(4)
searches = [{"beam_size": 1 + n % 2} if model != "graphrank" else {} for n in range(4)]

def first_call(documents, search):
    together.wait()
    return summarizer.summarize(documents, **search)

with ThreadPoolExecutor(4) as pool:
    found = list(pool.map(first_call, clusters, searches))
serial = [graphsum.Summarizer.load(model, **s).summarize(c) for c, s in zip(clusters, searches)]
assert found == serial and all(summary.text for summary in found)
with ThreadPoolExecutor(1) as pool:  # the first threads have ended
    assert pool.submit(summarizer.summarize, clusters[0], **searches[0]).result() == serial[0]
assert "paddle" not in sys.modules or sys.modules["paddle"].in_dynamic_mode()
"""
STOPPED = """
import os, signal, sys, threading, time
from pathlib import Path
import graphsum

checkpoint, shards, folder = sys.argv[1:]

def interrupt():
    while not Path(folder, "metrics.jsonl").exists():
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt).start()
try:
    graphsum.train(
        init_pretraining_params=checkpoint, train_set=shards, checkpoints=folder, max_steps=9999
    )
except KeyboardInterrupt:
    assert list(Path(folder).glob("step_*"))
else:
    sys.exit("it went on")
"""


@pytest.fixture
def host(tmp_path):
    """Run a program, without the variables that the tests' own process has set."""
    ours = {"GLOG_minloglevel", "NVIDIA_TF32_OVERRIDE", "MKL_DEBUG_CPU_TYPE", "GRAPHSUM_KEEP_HEAP"}
    environment = {name: value for name, value in os.environ.items() if name not in ours}
    (tmp_path / "home").mkdir()

    def run(code, *arguments):
        words = [sys.executable, "-c", code, *arguments]
        result = subprocess.run(
            words, env=environment, cwd=tmp_path / "home", capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr[-3000:]
        return result

    return run


def test_no_model_changes_the_state_of_the_process(
    host, examples_folder, trained, newsroom, tmp_path
):
    result = host(EVERY_KIND, examples_folder, trained, newsroom, tmp_path)
    assert result.stdout == ""
    assert "finished with" in (tmp_path / "log").read_text()


@pytest.mark.parametrize("kind", ["graphrank", "checkpoint"])
def test_first_calls_from_four_threads_give_the_serial_results(host, trained, newsroom, kind):
    result = host(FOUR_THREADS, trained if kind == "checkpoint" else kind, newsroom / "dev.jsonl")
    assert result.stderr == ""


def test_ctrl_c_saves_the_run_and_then_interrupts_the_program(host, trained, newsroom, tmp_path):
    host(STOPPED, trained, newsroom / "train", tmp_path / "run")
    assert (tmp_path / "run/metrics.jsonl").exists()
