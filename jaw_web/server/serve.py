"""`jaw serve`: Daphne, with the Celery worker beside it unless the workers are a cluster's own processes."""

import gc
import json
import os
import sys
import threading
import webbrowser

from django.conf import settings
from django.db import connection
from django.urls import reverse
from django.utils.module_loading import import_string

from jaw_web import address, disk
from jaw_web.access.links import login_link
from jaw_web.live import relay
from jaw_web.server import process, schema, worker

OBJECTS_BETWEEN_COLLECTIONS = 10_000  # at Python's own 700, an eighth of a large import goes to the collector


def serve(host: str, port: int, *, open_browser: bool, as_json: bool = False) -> None:
    disk.draw_on_reserve()
    if not settings.JAW_CLUSTER:
        process.lock_data_folder()
    listener = process.listen(host, port)
    address.announce(host, listener.getsockname()[1])
    schema.prepare()
    reverse("healthz")  # imports every view now, so that the first request is as quick as the rest

    from jaw_web.server import web  # Twisted is slow to import, and a refusal above should be quick

    if settings.JAW_CLUSTER:
        relay.listen()
        import_string("tasks_app.engine.reconciler.watch_workers")()
    else:
        worker.start()
    link = login_link()
    connection.close()

    def on_ready() -> None:
        # What exists by now lives as long as the process, so the collector need not walk it again and again.
        gc.freeze()
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()
        if threading.current_thread() is threading.main_thread():
            process.leave_on_signal(str if settings.JAW_CLUSTER else worker.farewell)
        print(_greeting(link, as_json), flush=True)
        if open_browser and _has_screen():
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    web.run(listener, on_ready)


def _greeting(link: str, as_json: bool) -> str:
    if as_json:
        return json.dumps({"url": address.panel_url(), "login_url": link, "pid": os.getpid()})
    return (
        f"Jaw Web is running at {address.public_url()}, with its data in {settings.JAW_HOME}.\n"
        f"Log in with this link. It works once; `jaw open` makes another.\n\n    {link}\n"
    )


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform == "darwin" or any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
