"""What users see: notes, progress bars and tables, with their text kept plain."""

import random
from importlib import import_module

# Its import draws a number, which would shift the sequence of a program that has set a seed.
_draws = random.getstate()
import_module("rich.style")
random.setstate(_draws)
