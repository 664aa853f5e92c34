"""Has a run's Python import the task's files, where `pip install -e` points it at the user's checkout.

The user's own Python loads this at its start, so it uses only the standard library, and no syntax newer than 3.7's.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location

CHECKOUTS = sorted(filter(None, os.environ.get("JAW_CHECKOUTS", "").split("\n")), key=len, reverse=True)
WORKTREE = os.environ.get("JIKIME_WORKTREE_PATH", "")
NOT_THE_PROJECT = tuple(os.path.realpath(each) + os.sep for each in (WORKTREE, sys.prefix, sys.base_prefix))


def twin_of(path: str) -> str | None:
    """The same place in the worktree, if the path is part of the project in a checkout."""
    real = os.path.realpath(path) + os.sep
    if real.startswith(NOT_THE_PROJECT) or "/site-packages/" in real:
        return None
    for checkout in CHECKOUTS:
        if real.startswith(checkout + os.sep):
            return os.path.normpath(WORKTREE + real[len(checkout) :])
    return None


class FromTheWorktree:
    """For installers that add a finder of their own, rather than a folder to `sys.path`."""

    asking: set[str] = set()  # another finder may ask all the others too

    @classmethod
    def find_spec(cls, name: str, path: None = None, target: None = None) -> ModuleSpec | None:
        if path or name in cls.asking:
            return None
        cls.asking.add(name)
        try:
            finders = (each for each in sys.meta_path if hasattr(each, "find_spec"))
            spec = next(filter(None, (each.find_spec(name, path, target) for each in finders)), None)
        finally:
            cls.asking.discard(name)
        twin = twin_of(spec.origin) if spec and spec.origin and spec.has_location else None
        if twin is None:
            return spec
        if not os.path.isfile(twin):
            raise ModuleNotFoundError(
                f"{name} is installed from your checkout, but the task has no file {twin}", name=name
            )
        return spec_from_file_location(name, twin)


def run_the_users_own() -> None:
    """This file hides it."""
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [each for each in sys.path if each != here])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


sys.path[:] = [twin_of(each) or each for each in sys.path]
sys.meta_path.insert(0, FromTheWorktree)  # type: ignore[arg-type]
run_the_users_own()
