"""A trial run, started the way that an agent's is, to learn whether this machine can start runs at all."""

import os
import secrets
import tempfile
import time
from pathlib import Path

from employees.keeper import control
from employees.keeper.job import Confinement, Job
from employees.keeper.spool import Spool

PROMPT = "Is anybody there?"
TIME_LIMIT_SECONDS = 20
TICK_SECONDS = 0.01


def trial_failure(data_folder: Path) -> str:
    """Why a run that only repeats its prompt did not succeed, or "" if it did."""
    try:
        with tempfile.TemporaryDirectory(prefix="trial-", dir=data_folder) as folder:
            spool = Spool(Path(folder, "spool"))
            _see_through(_job(Path(folder), data_folder), spool)
            return _failure(spool)
    except Exception as error:  # whatever stops this run would stop an agent's too
        return f"{type(error).__name__}: {error}"


def _job(cwd: Path, data_folder: Path) -> Job:
    confinement = Confinement(writable=(cwd,), hidden=(data_folder,))
    return Job(
        argv=["/bin/sh", "-c", 'read -r prompt && echo "$prompt" > answer && echo "$prompt"'],
        cwd=cwd,
        env={"HOME": str(Path.home()), "PATH": os.defpath},
        stdin=f"{PROMPT}\n",
        mark=secrets.token_hex(16),
        time_limit=TIME_LIMIT_SECONDS,
        silence_limit=0,
        log_limit=0,
        confinement=confinement if control.confinement_in_force() else None,
    )


def _see_through(job: Job, spool: Spool) -> None:
    keeper = control.Keeper.spawn(spool)
    try:
        keeper.begin(job)
    finally:
        keeper.abandon()
    deadline = time.monotonic() + 2 * TIME_LIMIT_SECONDS
    while control.is_alive(keeper.pid, keeper.started, spool):
        if time.monotonic() > deadline:
            control.stop(keeper.pid, keeper.started, spool)
            raise TimeoutError("The run's keeper does not answer.")
        time.sleep(TICK_SECONDS)


def _failure(spool: Spool) -> str:
    record = spool.exit_record()
    complaint = spool.stderr.read_text(errors="replace").strip().rpartition("\n")[2]
    if record is None:
        return complaint or "The run's keeper ended without a word."
    if spool.stdout.read_text(errors="replace").strip() == PROMPT:
        return ""
    return record.detail or complaint or "The run printed no answer."
