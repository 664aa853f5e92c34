"""The released versions whose data folders must open, and a `jaw` command made of each one's own code."""

import subprocess
import sys

import pytest

from tests.support.programs import CHECKOUT
from tests.support.repos import git

# Add the commit of each release. Its data folder then goes through every later migration.
RELEASES = [
    "f868fff",
]

COMMAND = """#!{python}
import sys
sys.path.insert(0, {source!r})
from jaw_web.cli.main import main
sys.exit(main())
"""


def install(commit, folder):
    """Unpack a release from git's history, and return its `jaw`. It runs on today's libraries."""
    if not git(CHECKOUT, "rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}", check=False):
        pytest.skip(f"needs a full clone, with the commit {commit}")
    folder.mkdir()
    git(CHECKOUT, "archive", "--output", folder / "source.tar", commit)
    subprocess.run(["tar", "-xf", "source.tar"], cwd=folder, check=True)
    program = folder / "jaw"
    program.write_text(COMMAND.format(python=sys.executable, source=str(folder)))
    program.chmod(0o755)
    return program
