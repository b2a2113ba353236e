"""Print the bert-score package's values for tests/verification/bertscore.json.

It needs torch, transformers and bert-score.
"""

import json

from bert_score import score

MODEL, LAYER = "FacebookAI/roberta-base", 10
EXAMPLES = [
    ("A storm broke the dyke on Monday.", ["The dyke gave way in Monday's storm."]),
    ("Farmers moved 1,200 cattle. Nobody was hurt.", ["Cattle were moved.", "No one was hurt."]),
    ("The café’s “special” costs €20.", ["Penguins astonish the visitors."]),
    ("The river rose again. " * 120, ["The river kept rising all week, and then it fell."]),
]

if __name__ == "__main__":
    candidates, references = map(list, zip(*EXAMPLES, strict=True))
    *_, f1 = score(candidates, references, model_type=MODEL, num_layers=LAYER, batch_size=1)
    examples = [
        {"candidate": candidate, "references": texts, "f1": round(100 * value, 4)}
        for (candidate, texts), value in zip(EXAMPLES, f1.tolist(), strict=True)
    ]
    print(json.dumps({"model": MODEL, "examples": examples}, indent=1))
