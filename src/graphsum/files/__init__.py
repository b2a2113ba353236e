"""Writing files safely, and finding those that are cached or downloaded."""
