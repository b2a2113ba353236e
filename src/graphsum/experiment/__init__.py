"""Whole workflows over the ordinary commands: the demo, grids of systems, and `reproduce`."""
