"""The flat Transformer."""
