"""The set-ups whose result may be copied in place of running them: those that only unpack what a lock file names.

Any other command may build from the sources, make a database or note its own path, and so runs in every worktree.
"""

import json
import os
import re
import subprocess
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

FLAG = (
    r"--(no-(audit|fund|progress)|(audit|fund|progress)=false|(prefer-)?offline|silent|quiet|non-interactive|force"
    r"|ignore-(scripts|engines)|legacy-peer-deps|(frozen|pure)-lockfile|production|(omit|include|loglevel)=\w+)"
)
COMMAND = re.compile(rf"\s*(npm +(ci|clean-install|install|i)|yarn( +install)?)( +{FLAG})*\s*")
LOCK_FILES = {"npm": ("package-lock.json", "npm-shrinkwrap.json"), "yarn": ("yarn.lock",)}
SETTINGS_FILES = (".npmrc", ".yarnrc", ".yarnrc.yml")
OTHER_SOURCES = ("binding.gyp", ".gitmodules")  # npm compiles the first, and the second may hold a workspace
# With the dependency files, these decide what such a set-up does.
DECIDING_FILES = (*SETTINGS_FILES, *OTHER_SOURCES, "npm-shrinkwrap.json", ".nvmrc", ".node-version", ".tool-versions")
DECIDING_VARIABLE = re.compile(r"PATH$|(NODE|NPM|YARN)_|.*(SKIP|BINARY|DOWNLOAD)", re.IGNORECASE)
INSTALL_SCRIPT = re.compile(r"(pre|post)?(install|prepare|dependencies)|prepublish")
GIT_HOOKS_ONLY = re.compile(r"husky( install)?( \|\| true)?")  # a worktree's .git is thrown away, hooks and all
LOCAL_PACKAGE = re.compile(r'"(file:|link:|portal:|git\+file:|\.{1,2}/|~/|/|[^":]*\.(tgz|tar|tar\.gz)")')
NAMING_PACKAGES = ("dependencies", "devDependencies", "optionalDependencies", "overrides", "resolutions")
NODE_SECONDS = 10


def is_plain_command(command: str) -> bool:
    return bool(COMMAND.fullmatch(command))


def result_of(command: str, tree: Path, workdir: str, tracked: Collection[str], left: Collection[str]) -> list[str]:
    """The folders that are the set-up's whole result, if it was a plain one. `left` is all that it changed or added."""
    if not is_plain_command(command) or not all(f"/{path}".endswith("/node_modules/") for path in left):
        return []
    places = (Path(workdir), *Path(workdir).parents)
    is_locked = any(str(place / name) in tracked for place in places for name in LOCK_FILES[command.split()[0]])
    named = ((path.rpartition("/")[2], path) for path in tracked)
    reads_sources = any(
        name in OTHER_SOURCES or (name == "package.json" and _reads_sources(tree / path)) for name, path in named
    )
    return [path.removesuffix("/") for path in left] if is_locked and not reads_sources else []


def surroundings(tree: Path, workdir: str) -> list[str]:
    """What decides a plain install besides the commit: the version of Node, and settings that git does not hold."""
    files = [place / name for place in (Path.home(), tree, tree / workdir) for name in SETTINGS_FILES]
    variables = [f"{name}={value}" for name, value in sorted(os.environ.items()) if DECIDING_VARIABLE.match(name)]
    return [_node_version(), *variables, *map(_text, files)]


def _reads_sources(manifest: Path) -> bool:
    try:
        fields = json.loads(_text(manifest))
        scripts = [script for name, script in fields.get("scripts", {}).items() if INSTALL_SCRIPT.fullmatch(name)]
        packages = json.dumps([fields.get(name) for name in NAMING_PACKAGES])
        return (
            manifest.is_symlink()
            or not all(map(GIT_HOOKS_ONLY.fullmatch, scripts))
            or bool(LOCAL_PACKAGE.search(packages))
        )
    except (ValueError, AttributeError, TypeError):
        return True


def _text(file: Path) -> str:
    with suppress(OSError):
        if file.is_file():
            with file.open(errors="replace") as content:
                return content.read(2**20)
    return ""


def _node_version() -> str:
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.check_output(
            ["node", "--version"],
            cwd="/",
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            text=True,
            timeout=NODE_SECONDS,
        )
    return ""
