import os
import secrets
import subprocess
from pathlib import Path

import pytest

from employees.keeper import control
from employees.keeper.job import Job
from employees.keeper.spool import Spool
from tests.employees.keeper.helpers import Run


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def start(tmp_path, home):
    """Start a shell script, or an argv, under a keeper."""
    runs = []

    def start(command, *, begin=True, spool=None, **fields):
        job = Job(
            **{
                "argv": ["sh", "-c", command] if isinstance(command, str) else command,
                "cwd": tmp_path,
                "env": {"PATH": os.defpath, "HOME": str(home)},
                "stdin": "",
                "mark": secrets.token_hex(8),
                "time_limit": 60,
                "silence_limit": 60,
                "log_limit": 50_000_000,
                "confinement": None,
            }
            | fields
        )
        spool = spool or Spool(Path(tmp_path, "data", "spools", str(len(runs))))
        runs.append(Run(control.Keeper.spawn(spool), spool, job))
        if begin:
            runs[-1].keeper.begin(job)
        return runs[-1]

    yield start
    for run in runs:
        run.keeper.abandon()
        run.stop()


@pytest.fixture
def bystander():
    """A process of the same name as the runs' own, holding a secret as the panel does."""
    with subprocess.Popen(["sleep", "300"], env={"PATH": os.defpath, "JAW_BOSS_TOKEN": "hunter2"}) as process:
        yield process
        process.kill()
