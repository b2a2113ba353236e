"""What users see: notes, progress bars and tables, with their text kept plain."""
