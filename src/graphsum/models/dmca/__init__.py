"""T-DMCA (Liu et al. 2018)."""
