"""Serving a task's commit for its owner to look at. A preview ends with the panel, so it has no row."""
