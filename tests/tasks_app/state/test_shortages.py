"""A machine that is short of something for a while. The shortage is simulated, where the system would report it."""

import errno
import os
from types import SimpleNamespace

import pytest
from django.db import OperationalError

from jaw_web.access.caller import OWNER
from jaw_web.api import _explain
from jaw_web.server.main import reporting_refusals
from tasks_app.actions.inbox import send
from tasks_app.engine import turn_advance
from tasks_app.git import GitError
from tasks_app.state.transitions import reload_task

NO_PROCESS = BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))


def raising(error):
    def fail(*_args):
        raise error

    return fail


@pytest.mark.parametrize("error", [NO_PROCESS, GitError(f"git status could not be started: {NO_PROCESS}")])
def test_a_task_waits_out_a_shortage_of_processes_and_its_member_stays_on_duty(desk, monkeypatch, error):
    monkeypatch.setattr(turn_advance, "start", raising(error))
    task = desk.add()

    turn_advance.advance(desk.turn_on(task).pk)

    task = reload_task(task)
    assert (task.reason, task.needs_owner, desk.team.members.get().trouble) == ("retry", False, "")


def test_a_turn_without_a_task_stays_open_through_a_shortage(desk, monkeypatch):
    monkeypatch.setattr(turn_advance, "start", raising(NO_PROCESS))
    send(OWNER, desk.team, "ann", "Hello")
    desk.schedule()

    for _ in range(4):
        with pytest.raises(BlockingIOError):
            turn_advance.advance(desk.team.turns.get().pk)

    assert (desk.team.turns.get().open, desk.team.members.get().trouble) == (True, "")


def test_a_full_disk_fails_the_health_check_and_a_start_says_so(db, client, monkeypatch, capsys):
    monkeypatch.setattr("shutil.disk_usage", lambda _folder: SimpleNamespace(free=4096))
    monkeypatch.setattr("django.setup", raising(OSError(errno.ENOSPC, "No space left on device")))
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")

    assert client.get("/healthz").status_code == 503
    assert (reporting_refusals(print), "The disk is full" in capsys.readouterr().err) == (1, True)


def test_the_api_names_a_database_that_is_down():
    assert "database" in _explain(OperationalError("connection refused"))[1]
