import sys
from datetime import timedelta

import pytest
from django.utils import timezone

from employees.keeper import control
from employees.keeper.means import Means
from employees.models import Account
from employees.roster.actions import add_employee
from jaw_web.access.caller import OWNER
from jaw_web.db import writing
from tasks_app import doctor
from tasks_app.doctor import examine
from tests.support.programs import link_programs

pytestmark = pytest.mark.django_db


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """A PATH with no agent CLI on it."""
    link_programs(tmp_path / "bin", ())
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return tmp_path / "bin"


def findings():
    return {finding.name: finding for finding in examine()}


def test_a_missing_runtime_is_a_fault_only_if_someone_uses_it(programs):
    add_employee(OWNER, "Ada", runtime="gemini")
    found = findings()
    assert (found["gemini"].ok, found["codex"].ok, found["git"].ok) == (False, None, True)
    assert "npm" in found["gemini"].advice


def test_a_runtime_that_is_logged_out_says_how_to_log_in(programs):
    (programs / "codex").write_text('#!/bin/sh\n[ "$1" = --version ] && echo codex-cli 1.2.3\n')
    (programs / "codex").chmod(0o755)
    add_employee(OWNER, "Ada", runtime="codex")
    codex = findings()["codex"]
    assert (codex.ok, "1.2.3" in codex.detail, "codex login" in codex.advice) == (False, True, True)


def test_quotas_and_bad_notification_urls_are_reported(programs, settings):
    settings.JAW_NOTIFY_URLS = ["nonsense://hunter2"]
    with writing():
        Account.objects.create(name="claude", host="local", parked_until=timezone.now() + timedelta(hours=1))
    found = findings()
    assert "claude is at its usage limit" in found["quota"].detail
    assert found["notifications"].ok is False
    assert "hunter2" not in str(found)


def test_a_trial_run_is_reported_and_leaves_nothing_behind(programs, jaw_home):
    assert findings()["runs"].ok is True
    assert list(jaw_home.glob("trial-*")) == []


@pytest.mark.parametrize(
    ("python", "cause"),
    [
        (None, "No such file or directory"),
        ("echo Traceback >&2; echo No module named _ctypes >&2; exit 1", "The cause: No module named _ctypes"),
        ("exit 1", "ended without a word"),
    ],
)
def test_a_python_that_cannot_keep_a_run_is_a_fault_with_its_cause(programs, monkeypatch, python, cause):
    control.confinement_in_force()  # a panel learns this as it starts
    if python:
        (programs / "broken").write_text(f"#!/bin/sh\n{python}\n")
        (programs / "broken").chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(programs / "broken"))

    runs = findings()["runs"]

    assert runs.ok is False
    assert cause in runs.detail
    assert sys.executable in runs.advice


def test_the_runtimes_page_shows_the_trial_run_and_the_open_doors(programs, admin_client, monkeypatch):
    monkeypatch.setattr(doctor, "strongest_means", lambda: Means(5))
    page = admin_client.get("/runtimes/examination/").text
    assert all(words in page for words in ("A trial run started", "They can reach Unix sockets", "namespaces"))


@pytest.mark.parametrize(
    ("means", "ok", "told", "advised"),
    [
        (Means(9, view=True), True, "The internet stays reachable", ""),
        (Means(6, view=True), None, "opened during a run", "version 9 of Landlock"),
        (Means(4), None, "tmux's and Docker's", "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"),
    ],
)
def test_it_tells_which_side_doors_are_open_and_what_shuts_them(monkeypatch, tmp_path, means, ok, told, advised):
    (tmp_path / "kernel").mkdir()
    (tmp_path / "kernel/apparmor_restrict_unprivileged_userns").write_text("1\n")
    monkeypatch.setattr(doctor, "SYSCTL", tmp_path)
    monkeypatch.setattr(doctor, "strongest_means", lambda: means)

    [finding] = doctor._side_doors()

    assert (finding.ok, told in finding.detail, advised in finding.advice) == (ok, True, True)
