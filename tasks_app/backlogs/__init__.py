"""Backlogs as other tools export them: reading the files, and planning their tasks. Nothing here needs Django."""
