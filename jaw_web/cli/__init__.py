"""The `jaw` command: an HTTP client of the panel.

A call's time is mostly its imports. So there is no Django here, nor `typing`, `pathlib` or `dataclasses`; a call loads
one module of `commands`; and whatever only some calls need is imported where it is used.
"""
