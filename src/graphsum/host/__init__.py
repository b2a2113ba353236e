"""The machine, without Paddle: its processor and its processes."""
