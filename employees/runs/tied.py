"""A command that is confined like a run, but has no row and never outlives the panel."""

import os
import secrets
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from employees.keeper import control
from employees.keeper.spool import Exit, Spool
from employees.runs.environment import remove_run_dir
from employees.runs.launching import RunSpec, job_for, request_for
from employees.runtimes.registry import get_runtime
from employees.runtimes.trouble import ANSI

OUTPUT_BYTES = 8000
TICK_SECONDS = 0.02


class TiedCommand:
    """Its output and its temporary files go to `folder`, which serves one command at a time."""

    def __init__(self, spec: RunSpec, folder: Path, mark: str, *, open_stdin: bool = False) -> None:
        self._folder, self._mark, self._spool = folder, mark, Spool(folder / "spool")
        request = request_for(spec, secrets.token_urlsafe(32), folder / "run")
        job = job_for(spec, request, get_runtime(spec.profile.runtime).launch(request), mark)
        self._keeper = control.Keeper.spawn(self._spool)
        self._keeper.begin(replace(job, tied=True, stdin_open_until=secrets.token_hex() * open_stdin))

    @property
    def exit(self) -> Exit | None:
        if self._is_kept:
            return None
        return self._spool.exit_record() or Exit(None, None, "stopped", "")

    @property
    def output(self) -> str:
        """The end of it, without colours."""
        with suppress(FileNotFoundError), self._spool.stdout.open("rb") as stream:
            stream.seek(max(stream.seek(0, os.SEEK_END) - OUTPUT_BYTES, 0))
            return ANSI.sub("", stream.read(OUTPUT_BYTES).decode(errors="replace")).strip()
        return ""

    def listening_ports(self) -> set[int]:
        ports: set[int] = set()
        with suppress(psutil.Error):
            for process in psutil.Process(self._keeper.pid).children(recursive=True):
                with suppress(psutil.Error):
                    sockets = process.net_connections("tcp")
                    ports.update(each.laddr[1] for each in sockets if each.laddr and each.status == psutil.CONN_LISTEN)
        return ports

    def stop(self) -> None:
        """Returns when none of its processes is left."""
        self._keeper.abandon()
        while self._is_kept:
            time.sleep(TICK_SECONDS)
        clear_up_after(self._folder, self._mark)

    @property
    def _is_kept(self) -> bool:
        return control.is_alive(self._keeper.pid, self._keeper.started, self._spool)


def clear_up_after(folder: Path, mark: str) -> None:
    if Spool(folder / "spool").exit_record() is None:  # its keeper was killed
        control.sweep(mark)
    remove_run_dir(folder / "run")
