"""Tan, Wan and Xiao 2017: hierarchical LSTMs with graph-based attention."""
