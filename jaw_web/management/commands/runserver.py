"""`manage.py runserver`: the whole panel, worker included, restarted whenever its code changes."""

import os
import sys
from typing import Any

from django.core.management.commands import runserver
from django.utils import autoreload

from jaw_web.home import DEFAULT_PORT
from jaw_web.server import process, worker
from jaw_web.server.main import reporting_refusals
from jaw_web.server.serve import serve


class Command(runserver.Command):
    help = "Starts the panel, and restarts it when its code changes."
    default_port = str(DEFAULT_PORT)
    is_serving = False
    addr: str
    port: str

    def run(self, **options: Any) -> None:
        # The reloader's way out, `sys.exit`, would wait for the worker's threads, which never end.
        try:
            super().run(**options)
        except SystemExit as stop:
            process.leave(stop.code if isinstance(stop.code, int) else 0)
        if self.is_serving:
            print(worker.farewell(), file=sys.stderr)
        process.leave(0)

    def inner_run(self, *args: Any, **options: Any) -> None:
        autoreload.raise_last_exception()
        # An agent that inherited this would find that its own project's `runserver` no longer reloads.
        os.environ.pop(autoreload.DJANGO_AUTORELOAD_ENV, None)
        self.is_serving = True
        process.leave(reporting_refusals(lambda: serve(self.addr, int(self.port), open_browser=False)))
