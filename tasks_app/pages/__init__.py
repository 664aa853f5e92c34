"""The pages. Each button calls one action."""
