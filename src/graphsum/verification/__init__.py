"""Judging summaries with pretrained models: support by the sources, and BERTScore."""
