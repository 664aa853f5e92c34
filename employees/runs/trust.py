"""What the user's tools have filed under the checkout's path, carried over to the path at which a run works.

This needs no view of the files, so it holds on every machine.
"""

import hashlib
import json
import os
import re
import sys
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from employees.keeper.credentials import home_of
from employees.runtimes.files import read, real_folder, write

GIT_CONDITION = re.compile(r'^([ \t]*\[includeIf[ \t]+")gitdir(/i)?:([^"\n]+)(?=")', re.IGNORECASE | re.MULTILINE)
REFUSAL = re.compile(r"\b(is|are) not trusted\b|\buntrusted\b|\bis blocked\b|\bdubious ownership\b", re.IGNORECASE)


class Trust:
    """`env` is from `run_environment`, and `tree` is where the run sees its worktree."""

    def __init__(self, env: Mapping[str, str], checkout: Path, tree: Path, run_dir: Path) -> None:
        self._env, self._checkout, self._tree, self._run_dir = env, checkout, tree, run_dir
        self._home = home_of(env)

    def carry_over(self) -> dict[str, str]:
        """Returns the variables to set."""
        self._git()
        return self._mise() | self._direnv()

    def _git(self) -> None:
        def for_the_tree(found: re.Match[str]) -> str:
            pattern, git_dir = str(self._expanded(found[3])) + "/*" * found[3].endswith("/"), self._git_dir()
            pattern = pattern if pattern.startswith("/") else f"*/{pattern}"
            if not (fnmatchcase(git_dir.lower(), pattern.lower()) if found[2] else fnmatchcase(git_dir, pattern)):
                return found[0]
            as_pattern = re.sub(r"[][*?\\]", r"\\\g<0>", str(self._tree))
            return "{}gitdir:{}/".format(found[1], re.sub(r'["\\]', r"\\\g<0>", as_pattern))

        config = Path(self._env["GIT_CONFIG_GLOBAL"])
        text, count = GIT_CONDITION.subn(for_the_tree, config.read_text(errors="surrogateescape"))
        if count:
            config.write_text(text, errors="surrogateescape")

    def _git_dir(self) -> str:
        """That of a linked worktree or a submodule lies elsewhere, and git goes by that place."""
        dot_git = self._checkout / ".git"
        if not dot_git.is_file():
            return str(dot_git)
        return os.path.normpath(self._checkout / read(dot_git).strip().removeprefix("gitdir: "))

    def _mise(self) -> dict[str, str]:
        state = self._folder("MISE_STATE_DIR", "XDG_STATE_HOME", ".local/state", "mise")
        config = self._folder("MISE_CONFIG_DIR", "XDG_CONFIG_HOME", ".config", "mise") / "config.toml"
        in_variable = [path for path in self._env.get("MISE_TRUSTED_CONFIG_PATHS", "").split(os.pathsep) if path]
        named = [*map(self._expanded, in_variable or _listed(_toml(config), "settings", "trusted_config_paths"))]
        trusted = [link.readlink() for link in (state / "trusted-configs").glob("*") if link.is_symlink()]
        twins = self._twins(trusted) + self._twins_of_folders(named)
        return {"MISE_TRUSTED_CONFIG_PATHS": os.pathsep.join(map(str, [*named, *twins]))} if twins else {}

    def _direnv(self) -> dict[str, str]:
        """Its permission is for one file's text, so the run gets a whitelist, which also lets a task edit the file."""
        users = self._folder("DIRENV_CONFIG", "XDG_CONFIG_HOME", ".config", "direnv")
        settings = _toml(users / "direnv.toml") or _toml(users / "config.toml")
        exact, prefix = ([*map(self._expanded, _listed(settings, "whitelist", key))] for key in ("exact", "prefix"))
        files, folders = self._twins([*exact, *self._allowed_in_direnv()]), self._twins_of_folders(prefix)
        if not files and not folders:
            return {}
        own = real_folder(self._run_dir / "direnv")
        for name in ("direnvrc", "lib"):
            if (users / name).exists():
                (own / name).symlink_to(users / name)
        whitelist = {"exact": [*exact, *files], "prefix": [*prefix, *folders]}
        tables = {"global": settings.get("global"), "whitelist": whitelist}
        write(own / "direnv.toml", "".join(_toml_table(name, table) for name, table in tables.items()))
        return {"DIRENV_CONFIG": str(own)}

    def _allowed_in_direnv(self) -> Iterable[Path]:
        for permit in (self._folder("", "XDG_DATA_HOME", ".local/share", "direnv") / "allow").glob("*"):
            file = Path(read(permit).removesuffix("\n"))
            with suppress(OSError):
                if file.is_relative_to(self._checkout) and permit.name == _direnv_hash(file):
                    yield file

    def _twins(self, paths: Iterable[Path]) -> list[Path]:
        return [self._tree / path.relative_to(self._checkout) for path in paths if path.is_relative_to(self._checkout)]

    def _twins_of_folders(self, folders: Iterable[Path]) -> list[Path]:
        """For folders that are trusted with all that is in them."""
        return self._twins(self._checkout if self._checkout.is_relative_to(each) else each for each in folders)

    def _folder(self, variable: str, base_variable: str, base: str, name: str) -> Path:
        return Path(self._env.get(variable) or Path(self._env.get(base_variable) or self._home / base, name))

    def _expanded(self, path: str) -> Path:
        return self._home / path[2:] if path.startswith("~/") else Path(path)


def users_virtualenvs(env: Mapping[str, str]) -> dict[str, Path]:
    """Where pipenv and Poetry keep those that they name after a project's path, by the variable that says so."""
    home = home_of(env)
    caches = home / "Library/Caches" if sys.platform == "darwin" else Path(env.get("XDG_CACHE_HOME") or home / ".cache")
    defaults = {
        "WORKON_HOME": Path(env.get("XDG_DATA_HOME") or home / ".local/share", "virtualenvs"),
        "POETRY_VIRTUALENVS_PATH": Path(env.get("POETRY_CACHE_DIR") or caches / "pypoetry", "virtualenvs"),
    }
    return {name: folder for name, default in defaults.items() if (folder := Path(env.get(name) or default)).is_dir()}


def _direnv_hash(file: Path) -> str:
    return hashlib.sha256(os.fsencode(f"{file}\n") + file.read_bytes()).hexdigest()


def _toml(file: Path) -> dict[str, Any]:
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(read(file))
    return {}


def _listed(settings: Mapping[str, Any], table: str, key: str) -> list[str]:
    values = settings[table].get(key) if isinstance(settings.get(table), dict) else None
    return [value for value in values if isinstance(value, str)] if isinstance(values, list) else []


def _toml_table(name: str, table: object) -> str:
    """JSON's strings, numbers, booleans and arrays are TOML's too."""
    pairs = table.items() if isinstance(table, dict) else ()
    return f"[{name}]\n" + "".join(
        f"{key} = {json.dumps(each, ensure_ascii=False, default=str)}\n" for key, each in pairs
    )
