"""Record what Hugging Face Transformers computes, for tests/parity/test_transformers_parity.py.

Run it in an environment of its own, with torch and transformers.
"""

import json
from pathlib import Path

import torch
import transformers

OUTPUT = Path(__file__).parents[1] / "tests/parity/transformers.json"
ENGLISH = [
    " The river rose overnight, and Tarn Bridge was closed.",
    " Café owners counted 312 sandbags.",
]
CHINESE = ["清河图书馆周六重新开放。", "馆内新增了三万册图书。"]
SUMMARY = " A flood closed the bridge."
ENCODERS = {
    "distilbert/distilroberta-base": ENGLISH,
    "FacebookAI/roberta-base": ENGLISH,
    "google-bert/bert-base-uncased": ENGLISH,
    "google-bert/bert-base-chinese": CHINESE,
}
BARTS = ("facebook/bart-base", "facebook/bart-large-cnn")
COLUMNS = 8  # of each row, evenly spaced


def sampled(rows):
    stride = rows.shape[-1] // COLUMNS
    return [[round(value, 6) for value in row[::stride][:COLUMNS]] for row in rows.tolist()]


def encoder_record(name, paragraphs):
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModel.from_pretrained(name).eval()
    inputs = [tokenizer(text, return_tensors="pt").input_ids for text in paragraphs]
    states = torch.cat([model(ids).last_hidden_state[0] for ids in inputs])
    ids = torch.cat(inputs, 1)[0].tolist()
    return {"paragraphs": paragraphs, "ids": ids, "states": sampled(states)}


def bart_record(name):
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.BartForConditionalGeneration.from_pretrained(name).eval()
    ids = tokenizer("".join(ENGLISH), return_tensors="pt").input_ids
    result = model(ids, labels=tokenizer(SUMMARY, return_tensors="pt").input_ids)
    return {
        "paragraphs": ENGLISH,
        "ids": ids[0].tolist(),
        "states": sampled(result.encoder_last_hidden_state[0]),
        "summary": SUMMARY,
        "logits": sampled(result.logits[0, 1:]),  # the first step only predicts <s>
    }


if __name__ == "__main__":
    with torch.no_grad():
        records = {name: encoder_record(name, texts) for name, texts in ENCODERS.items()}
        records |= {name: bart_record(name) for name in BARTS}
    lines = (f"{json.dumps(name)}: {json.dumps(records[name])}" for name in records)
    OUTPUT.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
