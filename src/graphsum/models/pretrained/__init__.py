"""Pretrained token encoders, and ways to fine-tune them."""
