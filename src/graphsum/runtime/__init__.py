"""The machine: errors, the console, safe files, processes, devices and Paddle's state."""
