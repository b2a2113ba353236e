"""Seconds a pair for Transformers in float32, in batches of eight pairs of like length.

Usage: pytorch_verify.py MODEL PAIRS.json     (speed.py runs it, with --peer_python)
"""

import json
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

name, path = sys.argv[1:]
pairs = sorted(json.loads(Path(path).read_bytes()), key=lambda pair: sum(map(len, pair)))
tokenizer = AutoTokenizer.from_pretrained(name)
model = AutoModelForSequenceClassification.from_pretrained(name).float().eval()
start = time.perf_counter()
with torch.inference_mode():
    for first in range(0, len(pairs), 8):
        premises, claims = map(list, zip(*pairs[first : first + 8], strict=True))
        model(**tokenizer(premises, claims, padding=True, return_tensors="pt"))
print((time.perf_counter() - start) / len(pairs))
