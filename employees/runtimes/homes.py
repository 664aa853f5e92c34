"""A member's own state folder for a CLI, so that a confined run changes nothing that the user's sessions obey.

The user's settings are links in it, which the run can only read. Sessions, memory and caches stay in it.
"""

import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from employees.runtimes.base import Launch, Request
from employees.runtimes.files import read, real_folder, remove, user_path, write

# What the CLIs obey, under the names that they all use.
OBEYED = (
    *("*.md", "*.sh", "*.py", "*.js", "skills", "agents", "commands", "prompts", "rules", "instructions"),
    *("hooks", "hooks.json", "scripts", "plugins", "extensions"),
)
RENEWAL_MARGIN_SECONDS = 1800  # the CLIs renew some minutes early
PATH_IN_TEXT = re.compile(r"""(?<![\w./-])(~|\$HOME|\$\{HOME\})?(/[^\s"'`;|&<>(){}]+)""")


def own_home(request: Request, name: str, users: Path, patterns: Iterable[str]) -> tuple[Path, tuple[Path, ...]]:
    """The folder, and what the run must be able to read for its links to work."""
    home = real_folder(request.state_dir / name)
    sources: list[Path] = []
    for pattern in patterns:
        for earlier in list(home.glob(pattern)):  # an earlier run may have put its own there
            remove(earlier)
        for source in users.glob(pattern):
            (home / source.name).symlink_to(source)
            sources.append(source)
    return home, with_linked(sources)


def with_linked(paths: Iterable[Path]) -> tuple[Path, ...]:
    """The paths and the links directly in them, as to a skill that is kept in a repository of dotfiles."""
    return tuple(each for path in paths for each in (path, *filter(os.path.islink, path.glob("*"))))


def present(*paths: Path) -> tuple[Path, ...]:
    return tuple(path for path in paths if path.exists())


def falls_due(request: Request, moment: float) -> bool:
    """Whether this run may have to renew a login that expires then.

    Claude, Codex and Grok save one only by way of a new file beside it, so only such a run gets the user's folder.
    Any other fails to take the lock, before it has spent the token that renews the login.
    """
    return moment < time.time() + request.seconds_allowed + RENEWAL_MARGIN_SECONDS


def fill_gaps(folder: Path, folders: Iterable[str], files: Mapping[str, str]) -> None:
    """Make those that are missing. Only what exists can be kept read-only in a folder that takes new files."""
    for name in folders:
        with suppress(OSError):
            (folder / name).mkdir()
    for name, text in files.items():
        with suppress(OSError), (folder / name).open("x") as file:
            file.write(text)


def obeyed_in(folder: Path, *patterns: str) -> tuple[Path, ...]:
    """The settings in a folder that runs can write."""
    return tuple(path for pattern in (*OBEYED, *patterns) for path in folder.glob(pattern))


def behind_own_folder(request: Request, launch: Launch, users: Path, *patterns: str, copied: str = "") -> Launch:
    """For a CLI that is not known to follow a variable. A view shows it the member's folder at the path of the user's.

    The user's settings are seen in it read-only, but for `copied`, which the CLI rewrites as it goes.
    """
    settings, own = obeyed_in(users, *patterns), real_folder(request.state_dir / f"own-{users.name.lstrip('.')}")
    for earlier in obeyed_in(own, *patterns):
        remove(earlier)
    if copied and (text := read(users / copied)):
        write(own / copied, text)
    return replace(
        launch,
        settings=(*launch.settings, *settings),
        own_folders=launch.own_folders | {users: own},
    )


def files_named(request: Request, *settings: object) -> tuple[Path, ...]:
    """The files that commands and the like name by their whole paths, anywhere in these values."""
    home = user_path(request, "")
    found = (match for text in _texts(list(settings)) for match in PATH_IN_TEXT.finditer(text))
    paths = (Path(f"{home if match[1] else ''}{match[2]}") for match in found)
    return tuple(filter(os.path.isfile, paths))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
