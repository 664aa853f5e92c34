"""Other machines and users than this one, as far as a run's confinement can tell."""

import os

import pytest

from employees.keeper import control
from employees.keeper.daemon.wire import SOCKETS_VERSION
from employees.keeper.means import Means
from tests.support.programs import need

ORDINARY_USER = 1000


def means_with(*, view, sockets):
    """This machine's means, less a view of the run's own or Landlock's right for sockets."""
    strongest = control.strongest_means() or Means()
    if not strongest.landlock or view > strongest.view or sockets > strongest.shuts_every_socket:
        pytest.xfail("needs Linux with user namespaces and version 9 of Landlock, which no script can install")
    return Means(strongest.landlock if sockets else min(strongest.landlock, SOCKETS_VERSION - 1), view)


def keep_runs_as(user, monkeypatch):
    """Start keepers as "root" or as an "ordinary" user, who has no capabilities.

    Whichever the tests are not run as is played in a user namespace, where the tests' files are that user's.
    """
    number = 0 if user == "root" else os.geteuid() or ORDINARY_USER
    if number != os.geteuid():
        command, switch = control._command, [need("unshare"), f"--map-user={number}", f"--map-group={number}"]
        monkeypatch.setattr(control, "_command", lambda *arguments: [*switch, *command(*arguments)])
        monkeypatch.setattr(os, "geteuid", lambda: number)
