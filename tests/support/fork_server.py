"""Starts `jaw` as a fork of a process that has already done its imports, which are most of its start.

The fork is a process of its own, with its own environment and settings. The server starts with an emptied environment,
so nothing of the developer's reaches a panel through it. `head_starts` has the kinds of server.
"""

import gc
import importlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from functools import cache
from pathlib import Path

from tests.support import head_starts

MESSAGE_BYTES = 65536

_one_at_a_time = threading.Lock()


class Fork:
    """As much of `subprocess.Popen` as tests ask of `jaw`. It leads a session of its own."""

    def __init__(self, kind, args, *, cwd, env, streams):
        self.args, self.returncode, self._kind = args, None, kind
        with _one_at_a_time:
            self.pid = _exchange(kind, {"args": args, "cwd": str(cwd), "env": env}, [each.fileno() for each in streams])

    def poll(self):
        with _one_at_a_time:
            if self.returncode is None:
                self.returncode = _exchange(self._kind, {"poll": self.pid}, [])
        return self.returncode

    def wait(self, timeout=60):
        deadline, pause = time.monotonic() + timeout, 0.004
        while self.poll() is None:
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired(self.args, timeout)
            time.sleep(pause := min(pause * 1.2, 0.03))
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)


def run_forked(args, *, cwd, env, stdin, timeout):
    """Like `subprocess.run`, with text captured."""
    with _text_file() as given, _text_file() as stdout, _text_file() as stderr:
        given.write(stdin or "")
        given.seek(0)
        fork = Fork(head_starts.command, args, cwd=cwd, env=env, streams=(given, stdout, stderr))
        try:
            fork.wait(timeout)
        finally:
            fork.send_signal(signal.SIGKILL)
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(args, fork.returncode, stdout.read(), stderr.read())


def _text_file():
    return tempfile.TemporaryFile("w+", encoding="utf-8")


def _exchange(kind, request, descriptors):
    line, _ = _server(kind)
    socket.send_fds(line, [json.dumps(request).encode()], descriptors)
    return json.loads(line.recv(MESSAGE_BYTES))


@cache
def _server(kind):
    """It ends when this process does, since its line then closes."""
    ours, theirs = socket.socketpair()
    with theirs:
        command = [sys.executable, "-m", __name__, kind.__name__]
        options = {"cwd": Path(__file__).parents[2], "env": {"LANG": "C.UTF-8"}, "start_new_session": True}
        return ours, subprocess.Popen(command, stdin=theirs, **options)


def _serve(head_start):
    """Returns only in a fork, with the request that it is to carry out."""
    gc.disable()
    getattr(head_starts, head_start)()
    assert threading.active_count() == 1 and os.dup(0) == 3, "Every fork would share a thread or an open file."
    gc.freeze()
    with socket.socket(fileno=3) as line:
        while True:
            message, descriptors, *_ = socket.recv_fds(line, MESSAGE_BYTES, 3)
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
    for target, descriptor in enumerate(descriptors):
        os.dup2(descriptor, target)
        os.close(descriptor)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    time.tzset()
    tempfile.tempdir = None
    head_starts.forget_settings()
    sys.argv = request["args"]
    gc.enable()
    try:
        status = importlib.import_module("jaw_web.cli.main").main()
    except SystemExit as leaving:
        status = leaving.code
    sys.stdout.flush()
    os._exit(status or 0)  # the interpreter's own way out would copy every page that it shares with the server


if __name__ == "__main__":
    _become_jaw(*_serve(sys.argv[1]))
