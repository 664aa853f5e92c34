"""The HTTP API. Each route calls one action."""
