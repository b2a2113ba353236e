"""The pointer-generator (See et al. 2017), and Hi-MAP on top of it (Fabbri et al. 2019)."""
