"""The settings of one job, gathered from flags, presets and a checkpoint."""
