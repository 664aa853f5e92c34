"""Other machines and users than this one, as far as a run's confinement can tell."""

import os
import shlex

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
    Returns the words that start any other program as that user.
    """
    number = 0 if user == "root" else os.geteuid() or ORDINARY_USER
    if number == os.geteuid():
        return []
    command, switch = control._command, [need("unshare"), f"--map-user={number}", f"--map-group={number}"]
    monkeypatch.setattr(control, "_command", lambda *arguments: [*switch, *command(*arguments)])
    monkeypatch.setattr(os, "geteuid", lambda: number)
    return switch


def without_namespaces(panel, folder):
    """Have a panel that is yet to start find a machine that forbids them, as Ubuntu 24.04 and most containers do."""
    means_with(view=True, sockets=False)  # it takes one to play that
    forbid = "echo 0 | tee /proc/sys/user/max_mnt_namespaces > /proc/sys/user/max_user_namespaces"
    inside = shlex.join([need("unshare"), "--map-root-user", "sh", "-c", f'{forbid} && exec "$0" "$@"', panel.program])
    program = folder / "jaw-without-namespaces"
    program.write_text(f'#!/bin/sh\n[ "$1" = serve ] && exec {inside} "$@"\nexec {shlex.quote(panel.program)} "$@"\n')
    program.chmod(0o755)
    panel.program = str(program)
    return panel
