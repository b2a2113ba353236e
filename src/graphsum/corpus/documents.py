"""The name under which `evaluation` reads a summary's file."""

from graphsum.corpus.readers import read_text as read_document

__all__ = ["read_document"]
