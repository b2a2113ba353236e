"""Goes when its importers use `graphsum.extractive.salience`."""

from graphsum.extractive.salience import (
    FILE,
    NAME,
    chosen_salience,
    holds_salience,
    read_salience,
    write_salience,
)

__all__ = ["FILE", "NAME", "chosen_salience", "holds_salience", "read_salience", "write_salience"]
