"""How a summary is shown: as plain text, as Markdown, and as a page."""
