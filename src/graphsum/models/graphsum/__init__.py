"""GraphSum (Li et al. 2020), as its 2020 release computes it. Equations are the paper's."""
