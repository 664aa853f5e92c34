"""Previews in the browser: their buttons, their viewer, and the way to their servers."""
