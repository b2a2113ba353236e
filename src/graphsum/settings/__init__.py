"""Every setting, declared once, and the presets."""
