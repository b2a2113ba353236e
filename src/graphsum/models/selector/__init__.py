"""GraphSum's encoder as an extractive system, akin to SgSum (Chen et al. 2021)."""
