"""From rows of text to a trained model, a comparison and a look at its attention.

    .venv/bin/python examples/workflow.py [FOLDER [UPDATES]]

Each `# %%` starts a notebook's cell. There, `run`, `table` and `summary` show themselves.
"""

# %% Load data. A pandas or Hugging Face table, or the path of a corpus, serves as well.
import random
import sys
from pathlib import Path

import graphsum

ARGUMENTS = [] if "ipykernel" in sys.modules else sys.argv[1:]
FOLDER = Path(ARGUMENTS[0] if ARGUMENTS else "runs/workflow")
UPDATES = int(ARGUMENTS[1]) if ARGUMENTS[1:] else 300
TOWNS = ["Ashby", "Brenmoor", "Calder", "Dunmere", "Elsworth", "Farrow", "Glenby", "Harlow"]


def invented_flood(seed):
    draw = random.Random(seed)
    town, homes, boats = draw.choice(TOWNS), draw.randint(10, 40), draw.randint(2, 9)
    documents = [
        f"Readers can send us their photographs.\n\nA flood hit {town} overnight.",
        f"The week began with rain.\n\nOfficials said that {homes} homes were damaged.",
        f"Our offices are closed today.\n\nCrews sent {boats} boats to the town.",
    ]
    draw.shuffle(documents)
    summary = f"A flood hit {town}. {homes} homes were damaged. Crews sent {boats} boats."
    return {"documents": documents, "summary": summary}


rows = [invented_flood(seed) for seed in range(660)]
splits = {"train": rows[:600], "dev": rows[600:630], "test": rows[630:]}

# %% Train.
vocabulary = graphsum.vocab(splits["train"], FOLDER / "vocab.model", size=200)
shards = {
    f"{name}_set": graphsum.preprocess(part, FOLDER / name, config="demo", vocab_path=vocabulary)
    for name, part in splits.items()
}
run = graphsum.train(
    config="demo", checkpoints=FOLDER / "run", max_steps=UPDATES, skip_steps=20, seed=1, **shards
)
print(f"loss {run.metrics[-1]['loss']:.2f} at {run.checkpoint}")

# %% Decode, and compare with a baseline.
decoded = graphsum.infer(init_checkpoint=run, decode_path=FOLDER / "results")
picked = graphsum.Summarizer.load("graphrank").summarize_corpus(splits["test"], max_words=20)
table = graphsum.compare({"graphrank": picked, "GraphSum": decoded}, splits["test"])
print(table)

# %% Where does the model look while it writes each sentence?
summarizer = graphsum.Summarizer.load(run)
documents = splits["test"][0]["documents"]
summary = summarizer.summarize(documents, beam_size=3)
focus = summarizer.focus(documents, summary)
for sentence, weights in zip(summary.sentences, focus.attention, strict=True):
    document, paragraph = focus.places[weights.argmax()]
    source = summary.documents[document].paragraphs[paragraph]
    print(f"{sentence.text}\n  {weights.max():.0%} of the attention on: {source}")
