"""BART with GraphSum's mechanisms, each behind a gate that starts at zero."""
