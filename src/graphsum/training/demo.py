"""The default run: a synthetic newsroom, taken through the real vocabulary and preprocessing."""

import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from graphsum.checkpoints.run_folder import run_folder
from graphsum.corpus.newsroom import SyntheticStory, fact_accuracy, generate_stories
from graphsum.data.preprocess import preprocess
from graphsum.inference import InferenceJob, Prediction
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import atomic_folder
from graphsum.settings.job import Settings
from graphsum.settings.presets import chosen_settings, resolve
from graphsum.text import train_vocabulary
from graphsum.training.resuming import last_checkpoint

FOLDER = "synthetic-newsroom"
SPLITS = {"train": (6000, 1), "dev": (100, 2), "test": (100, 3)}  # stories, seed
VOCABULARY_SIZE = 270
SHOWN = 3


def with_demo_data(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Flags that name no training data get the demo's preset and data, built at first use."""
    if chosen_settings(flags).get("train_set") or (flags.get("config") or "demo") != "demo":
        return dict(flags)
    flags = {**flags, "config": "demo"}
    settings, run = resolve(Settings, flags), run_folder(flags)
    folder = run / FOLDER
    if last_checkpoint(run) and not folder.exists():
        raise UserError(
            f"{run} holds a run on other data than the demo's; repeat its --train_set to "
            "resume it, or choose another --checkpoints folder"
        )
    log.info("no --train_set, so this is the demo: its news is synthetic")
    run.mkdir(parents=True, exist_ok=True)
    with FileLock(run / ".data.lock"):
        if not folder.exists():
            build_data(folder, settings, SPLITS)
    paths = {f"{split}_set": str(folder / split) for split in SPLITS}
    return flags | {name: path for name, path in paths.items() if not flags.get(name)}


def is_demo(job: InferenceJob) -> bool:
    return job.test_set.resolve().parent.name == FOLDER and job.test_set.name in SPLITS


def describe(job: InferenceJob, predictions: Sequence[Prediction]) -> Iterator[str]:
    """A few summaries beside their sources, and the share of all facts that are right."""
    stories = generate_stories(*SPLITS[job.test_set.name])[: len(predictions)]
    for story, prediction in zip(stories[:SHOWN], predictions, strict=False):
        yield f"Synthetic story {story.cluster.id}"
        for number, document in enumerate(story.cluster.documents, 1):
            yield _labelled(f"outlet {number}", document)
        yield _labelled("reference", story.cluster.references[0])
        yield _labelled("GraphSum", prediction.summary.replace("<q>", " ")) + "\n"
    accuracy = fact_accuracy(stories, [prediction.summary for prediction in predictions])
    yield f"Facts right in {len(stories)} synthetic stories: {accuracy:.1%}"


def write_corpus(stories: Sequence[SyntheticStory], path: Path) -> None:
    clusters = (story.cluster for story in stories)
    rows = ({"id": c.id, "documents": c.documents, "summary": c.references[0]} for c in clusters)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def build_data(folder: Path, settings: Settings, splits: Mapping[str, tuple[int, int]]) -> None:
    stories = {split: generate_stories(*recipe) for split, recipe in splits.items()}
    with atomic_folder(folder) as scratch:
        vocab_path = settings.vocab_path or scratch / "vocab.model"
        if not settings.vocab_path:
            clusters = (story.cluster for story in stories["train"])
            texts = (text for c in clusters for text in (*c.documents, *c.references))
            train_vocabulary(texts, vocab_path, VOCABULARY_SIZE)
        for split in splits:
            corpus = scratch / f"{split}.jsonl"
            write_corpus(stories[split], corpus)
            preprocess([corpus], scratch / split, vocab_path, settings)


def _labelled(label: str, text: str) -> str:
    words = " ".join(text.split())
    return textwrap.fill(words, 100, initial_indent=f"  {label:<11}", subsequent_indent=" " * 13)
