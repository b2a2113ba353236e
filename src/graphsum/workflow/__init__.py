"""The commands as functions: flags are keywords, and results are returned. `cli` prints them."""
