"""The small detached process that owns one run, and the panel's handle on it."""
