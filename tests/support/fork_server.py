"""Starts `jaw` as a fork of a process that has already imported the libraries, which are most of a panel's start.

The fork is a process of its own, with its own environment, and it imports all of Jaw Web afresh. The server starts
with an emptied environment, so nothing of the developer's reaches a panel through it.
"""

import gc
import importlib
import json
import os
import socket
import subprocess
import sys
import threading
import time
from functools import cache

# Only what reads no setting and opens no file or event loop as it is imported, since every fork would share that.
LIBRARIES = """
    autobahn.twisted.websocket celery.app.amqp celery.app.base celery.app.builtins celery.concurrency.thread
    celery.worker.components celery.worker.consumer celery.worker.strategy celery.worker.worker channels.consumer
    django.contrib.admin django.contrib.humanize.templatetags.humanize django.contrib.staticfiles.finders
    django.core.handlers.asgi django.core.management django.db.backends.sqlite3.base django.db.migrations
    django.template.defaulttags django.test django.views.generic environ gitdb kombu.transport.memory markdown_it
    mcp.server.lowlevel mcp.server.streamable_http_manager nh3 psutil pydantic.main pygments.formatters.html
    pygments.lexer pygments.lexers servestatic twisted.internet.asyncioreactor twisted.internet.endpoints
    twisted.web.http yaml
""".split()  # noqa: SIM905
MESSAGE_BYTES = 65536

_one_at_a_time = threading.Lock()


class Fork:
    """As much of `subprocess.Popen` as tests ask of a panel's process. It leads a session of its own."""

    def __init__(self, args, *, cwd, env, stdout, stderr):
        self.args, self.returncode = args, None
        self.pid = _ask({"args": args, "cwd": str(cwd), "env": env}, [stdout.fileno(), stderr.fileno()])

    def poll(self):
        with _one_at_a_time:
            if self.returncode is None:
                self.returncode = _exchange({"poll": self.pid}, [])
        return self.returncode

    def wait(self, timeout=60):
        deadline = time.monotonic() + timeout
        while self.poll() is None:
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired(self.args, timeout)
            time.sleep(0.005)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)


def _ask(request, descriptors):
    with _one_at_a_time:
        return _exchange(request, descriptors)


def _exchange(request, descriptors):
    line, _ = _server()
    socket.send_fds(line, [json.dumps(request).encode()], descriptors)
    return json.loads(line.recv(MESSAGE_BYTES))


@cache
def _server():
    """It ends when this process does, since its line then closes."""
    ours, theirs = socket.socketpair()
    with theirs:
        command = [sys.executable, "-P", __file__]
        return ours, subprocess.Popen(command, stdin=theirs, env={"LANG": "C.UTF-8"}, start_new_session=True)


def _serve():
    """Returns only in a fork, with the request that it is to carry out."""
    gc.disable()
    for library in LIBRARIES:
        importlib.import_module(library)
    assert "twisted.internet.reactor" not in sys.modules
    gc.freeze()
    with socket.socket(fileno=os.dup(0)) as line:
        while True:
            message, descriptors, *_ = socket.recv_fds(line, MESSAGE_BYTES, 2)
            if not message:
                os._exit(0)
            request = json.loads(message)
            if "poll" in request:
                ended, status = os.waitpid(request["poll"], os.WNOHANG)
                answer = os.waitstatus_to_exitcode(status) if ended else None
            elif (answer := os.fork()) == 0:
                return request, descriptors
            for descriptor in descriptors:
                os.close(descriptor)
            line.sendall(json.dumps(answer).encode())


def _become_jaw(request, descriptors):
    os.setsid()
    for target, descriptor in enumerate([os.open(os.devnull, os.O_RDONLY), *descriptors]):
        os.dup2(descriptor, target)
        os.close(descriptor)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    time.tzset()
    sys.argv = request["args"]
    gc.enable()
    sys.exit(importlib.import_module("jaw_web.cli.main").main())


if __name__ == "__main__":
    _become_jaw(*_serve())
