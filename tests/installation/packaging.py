"""Installing the working tree as a user would."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.programs import CHECKOUT
from tests.support.repos import git

UV = Path(sys.executable).with_name("uv")
CACHE = CHECKOUT / ".panel_cache"


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def copy_source(folder):
    """The working tree as a repository of its own, holding only what git would keep."""
    shutil.copytree(CHECKOUT, folder, ignore=shutil.ignore_patterns(".?*", "__pycache__"))
    shutil.copy(CHECKOUT / ".gitignore", folder)
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "All of it")
    return folder


def git_url(source):
    return f"git+{source.as_uri()}"


def install(package, python, *options):
    run(UV, "pip", "install", "--python", python, "--cache-dir", CACHE / "uv", *options, package, cwd=python.parent)
