"""Whether the graph's gain in selection reaches a small GraphSum's summaries of whole clusters.

`choice`: one GraphSum reads the paragraphs that a selector chose, or those that lead.
`loss`: GraphSums with the selector's strengths and loss, with the real and a shuffled graph.
It shares --output with graph_effect.py, and reuses its selectors.
"""

import argparse
from pathlib import Path

from graph_effect import CORPORA, prepare, print_table, trained
from measure import graphsum

PRESET, CONTROLS = "multinews-cpu", ("real", "shuffled")
# The preset's search takes a second a cluster.
RULES = "whole_words", "whole_sentences", "source_specifics", "drop_repeats"
SEARCH = {"beam_size": 2, "compute_type": "int8", **dict.fromkeys(RULES, False)}
SELECTING = f"{Path(__file__).with_name('selecting_graphsum.py')}:SelectingGraphSum"


def shards(rows: Path, name: str, **flags: object) -> Path:
    if not (output := rows.with_name(f"paragraphs-{rows.stem}-{name}")).exists():
        flags |= {"config": PRESET, "vocab_path": rows.with_name("vocab.model"), "n_cpus": 1}
        graphsum("preprocess", rows, output=output, **flags)
    return output


def writer(folder: Path, name: str, steps: int, **flags: object) -> Path:
    if not ((run := folder / f"writer-{name}") / f"step_{steps}").exists():
        paths = {"train_set": shards(folder / "train.jsonl", "lead"), "checkpoints": run}
        graphsum("train", config=PRESET, max_steps=steps, threads=1, **paths, **flags)
    return run


def written(run: Path, test_set: Path, **flags: object) -> Path:
    if not (output := run / test_set.name / "test_final_preds.candidate").exists():
        paths = {"init_checkpoint": run, "test_set": test_set, "decode_path": output.parent}
        graphsum("infer", report_rouge=False, threads=1, **paths, **SEARCH, **flags)
    return output


def by_choice(folder: Path, steps: int, paragraphs: int) -> dict[str, list[Path]]:
    choices: dict[str, dict[str, object]] = {}
    for control in CONTROLS:
        if not (ranker := folder / f"{control}.safetensors").exists():
            selector = trained(CORPORA["multinews"], folder, "similarity", control, seed=1)
            graphsum("ranker", selector, output=ranker)
        choices[control] = {"paragraph_choice": "learned", "ranker": ranker}
    choices["lead"] = {}
    run, rows = writer(folder, "plain", steps), folder / "test.jsonl"
    return {
        name: [written(run, shards(rows, f"{name}-{paragraphs}", max_nsents=paragraphs, **flags))]
        for name, flags in choices.items()
    }


def by_loss(folder: Path, steps: int, paragraphs: int) -> dict[str, list[Path]]:
    test_set = shards(folder / "test.jsonl", f"lead-{paragraphs}", max_nsents=paragraphs)
    found = {}
    for control in CONTROLS:
        run = writer(folder, control, steps, model_name=SELECTING, graph_control=control)
        found[control] = [written(run, test_set, model_name=SELECTING)]
    return found


def main() -> None:
    ways = {"choice": by_choice, "loss": by_loss}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("way", choices=ways)
    parser.add_argument("--steps", type=int, default=300, help="updates of each GraphSum")
    parser.add_argument("--paragraphs", type=int, default=30, help="that it reads of a cluster")
    parser.add_argument("--clusters", type=int, default=8000, help="to train on")
    parser.add_argument("--odd", action="store_true", help="score only the odd rows")
    parser.add_argument("--output", type=Path, default=Path("runs/graph-effect"))
    options = parser.parse_args()
    folder = options.output / "multinews"
    prepare(CORPORA["multinews"], folder, options.clusters, "similarity")
    systems = ways[options.way](folder, options.steps, options.paragraphs)
    print_table(systems, folder / "test.jsonl", options.odd)


if __name__ == "__main__":
    main()
