"""The check and the set-up that a Python project without uv probably needs. A worktree starts with no virtualenv."""

import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

PYTHON = ".venv/bin/python"
TEST_EXTRAS = ("tests", "test", "testing", "dev")
REQUIREMENTS = ("requirements.txt", "requirements-dev.txt", "requirements-test.txt")


def virtualenv_commands(root: Path) -> tuple[str, str] | None:
    """The check and the set-up, if the project says what to install."""
    wanted = [*(f"-r {name}" for name in REQUIREMENTS if (root / name).is_file()), *_itself(root)]
    if not wanted:
        return None
    install = f"python3 -m venv .venv && {PYTHON} -m pip install {' '.join(wanted)}"
    if (root / "manage.py").is_file():
        return f"{PYTHON} manage.py test", install
    return f"{PYTHON} -m pytest", f"{install} pytest"


def _itself(root: Path) -> list[str]:
    """Editable, so that the tests import each commit's code with no new set-up."""
    declared = _pyproject(root)
    if not ("project" in declared or "build-system" in declared or (root / "setup.py").is_file()):
        return []
    with suppress(KeyError, TypeError, StopIteration):
        extras = declared["project"]["optional-dependencies"]
        return [f"-e '.[{next(name for name in TEST_EXTRAS if name in extras)}]'"]
    return ["-e ."]


def _pyproject(root: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        if (file := root / "pyproject.toml").is_file():
            return tomllib.loads(file.read_text())
    return {}
