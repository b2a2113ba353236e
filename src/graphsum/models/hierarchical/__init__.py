"""The Hierarchical Transformer (Liu and Lapata 2019)."""
