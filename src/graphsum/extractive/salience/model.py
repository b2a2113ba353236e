"""Goes when its importers use `graphsum.extractive.salience`."""

from graphsum.extractive.salience import Expectations, SalienceModel

__all__ = ["Expectations", "SalienceModel"]
