"""PostgreSQL and Redis servers of the tests' own, on private loopback ports. Both can be killed and started again."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
import pytest
import redis

from tests.support.panel import is_alive
from tests.support.programs import need
from tests.support.waiting import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Service:
    """A context manager: started on entry; killed, and its files removed, on exit."""

    user = None

    def __init__(self):
        self.port = free_port()
        self.process = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="jaw-service-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        self.install()
        return self.start()

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    def install(self):
        pass

    def run(self, *command):
        with (self.folder / "log").open("a") as log:
            env = {"LANG": "C.UTF-8", "PATH": os.defpath}
            return subprocess.Popen(command, cwd=self.folder, env=env, user=self.user, stdout=log, stderr=log)

    def start(self):
        self.process = self.run(*self.command())
        wait_for(lambda: self.process.poll() is not None or self.answers(), what=f"{type(self).__name__} to start")
        assert self.process.poll() is None, (self.folder / "log").read_text()
        return self

    def kill(self):
        if self.process.poll() is not None:
            return
        self.process.send_signal(signal.SIGSTOP)  # so that it starts no more children
        children = psutil.Process(self.process.pid).children(recursive=True)
        for process in (*children, self.process):
            with suppress(psutil.Error):
                process.kill()
        self.process.wait()
        wait_for(lambda: not any(map(is_alive, children)))


class Redis(Service):
    def __init__(self):
        super().__init__()
        self.program = need("redis-server")
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        with suppress(redis.RedisError), redis.Redis.from_url(self.url) as client:
            return client.ping()
        return False


class Postgres(Service):
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    def __init__(self):
        super().__init__()
        debian = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        initdb = debian or shutil.which("initdb") or pytest.skip("needs the program initdb (PostgreSQL)")
        self.bin = Path(initdb).resolve().parent
        self.url = f"postgresql://jaw@127.0.0.1:{self.port}/postgres"

    def install(self):
        initdb = self.run(self.bin / "initdb", "--username=jaw", "--auth=trust", "--no-sync", "data")
        assert initdb.wait() == 0, (self.folder / "log").read_text()

    def command(self):
        settings = ["--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--fsync=off"]
        return [self.bin / "postgres", "-D", "data", "-p", str(self.port), *settings]

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False

    def new_database(self):
        """The URL of a new, empty database."""
        name = f"jaw_{secrets.token_hex(4)}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.url.rpartition('/')[0]}/{name}"


def cluster_env(postgres, redis_server):
    """The variables that every process of one new cluster shares."""
    return {
        "JAW_DATABASE_URL": postgres.new_database(),
        "JAW_REDIS_URL": redis_server.url,
        "JAW_SECRET_KEY": secrets.token_hex(32),
    }
