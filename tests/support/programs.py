"""A PATH for the panels under test, on which no agent CLI of this machine can be found."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.support.agent_clis import pinned_bin

CHECKOUT = Path(__file__).parents[2]
JAW = Path(sys.executable).with_name("jaw")

SYSTEM_PROGRAMS = """
    [ awk basename bash cat chmod cmp cp cut date dd df diff dirname du echo env expr false find flock getconf git
    git-lfs git-receive-pack git-upload-pack grep gzip head id kill ldd ln locale ls mkdir mkfifo mktemp mv node nohup
    npm od printenv printf ps pwd readlink realpath rg rm rmdir script sed seq setsid sh sleep sort stat stty tail tar
    tee test timeout tmux touch tr true tty uname uniq wc which whoami xargs yes
""".split()  # noqa: SIM905


def need(program):
    """The program's path. Without it the test is skipped, which `scripts/test --full` counts as a failure."""
    return shutil.which(program) or pytest.skip(f"needs the program {program}")


def link_programs(folder, agent_clis=()):
    folder.mkdir(parents=True, exist_ok=True)
    programs = {name: shutil.which(name) for name in SYSTEM_PROGRAMS}
    programs |= {"jaw": JAW, "python": sys.executable, "python3": sys.executable}
    if agent_clis:
        pinned = pinned_bin() or pytest.skip("needs the pinned agent CLIs, which `scripts/test --full` installs")
        programs |= {name: pinned / name for name in agent_clis}
    for name, target in programs.items():
        if target and not (folder / name).is_symlink():
            (folder / name).symlink_to(target)
