"""Help with choosing a repository: completions for a path, and the commands that a project probably uses."""

import os
from contextlib import suppress
from pathlib import Path

from tasks_app.pages.python_commands import virtualenv_commands

MOST_COMPLETIONS = 30

# A file at the top of a project, with its likely check and set-up commands. The first match of each family counts.
FAMILIES = (
    (
        ("pnpm-lock.yaml", "pnpm test", "pnpm install --frozen-lockfile"),
        ("yarn.lock", "yarn test", "yarn install"),
        ("package-lock.json", "npm test", "npm ci"),
        ("package.json", "npm test", "npm install --no-package-lock"),
    ),
    (
        ("uv.lock", "uv run pytest", "uv sync"),
        ("manage.py", "python3 manage.py test", ""),
        ("pyproject.toml", "python3 -m pytest", ""),
        ("pytest.ini", "python3 -m pytest", ""),
    ),
    (("Cargo.toml", "cargo test", ""),),
    (("go.mod", "go test ./...", ""),),
    (("Makefile", "make test", ""),),
)


def folder_of(typed: str) -> Path:
    """A path that is not absolute starts at home, since nobody knows which folder the panel runs in."""
    return Path.home() / os.path.expanduser(typed.strip())  # noqa: PTH111 (the method raises for an unknown user)


def completions(typed: str) -> list[str]:
    parent, slash, begun = (typed or "~/").rpartition("/")
    names = []
    with suppress(OSError, ValueError), os.scandir(folder_of(parent + slash)) as entries:
        names = [entry.name for entry in entries if entry.name.lower().startswith(begun.lower()) and entry.is_dir()]
    shown = (name for name in sorted(names, key=str.lower) if name.isprintable() and not name.startswith("."))
    return [parent + slash + name for name in shown][:MOST_COMPLETIONS]


def likely_commands(root: Path) -> tuple[list[str], list[str]]:
    """For the checks, and for the set-up."""
    matches = [next((row for row in family if (root / row[0]).is_file()), None) for family in FAMILIES]
    found = [row[1:] for row in matches if row]
    if not (root / "uv.lock").is_file() and (in_a_virtualenv := virtualenv_commands(root)):
        found = [*(each for each in found if not each[0].startswith("python3 ")), in_a_virtualenv]
    return [check for check, _setup in found], [setup for _check, setup in found if setup]
