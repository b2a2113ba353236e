"""Goes when its importers use `graphsum.extractive.salience`."""

from graphsum.extractive.salience import fit

__all__ = ["fit"]
