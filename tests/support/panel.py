"""A real `jaw serve` for tests, with an emptied environment, a fresh HOME and its own data folder."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import httpx
import psutil

from tests.support import head_starts
from tests.support.agent_clis import RUNTIMES, cli_env
from tests.support.fork_server import Fork, run_forked
from tests.support.programs import CHECKOUT, JAW, link_programs
from tests.support.repos import GIT_IDENTITY
from tests.support.waiting import wait_for

DATABASE = "jaw.sqlite3"
BOSS = object()


class Panel:
    """`home` is JAW_HOME and `user_home` is HOME. Programs put in `bin` are on the PATH of the panel and its runs.

    `agent_clis` (names, or True for all) puts pinned CLIs on that PATH, and `mock_url` points them at a mock model.
    `fresh` starts with no database, where the default is a copy of a migrated one. `user` is a number: root
    can have every command run as that user, once `root` belongs to it. `forked` starts the panel and
    `jaw` commands from fork servers, in a fraction of the time.
    """

    def __init__(
        self, root, *, env=None, agent_clis=(), mock_url=None, fresh=False, program=JAW, user=None, forked=False
    ):
        self.root = Path(root).resolve()
        self.home, self.user_home, self.bin, self.cwd = (self.root / name for name in ("data", "home", "bin", "cwd"))
        for folder in (self.home, self.user_home, self.cwd):
            folder.mkdir(parents=True, exist_ok=True)
        (self.user_home / ".gitconfig").write_text(GIT_IDENTITY)
        agent_clis = RUNTIMES if agent_clis is True else agent_clis or ()
        link_programs(self.bin, agent_clis)
        self.env = {
            "HOME": str(self.user_home),
            "JAW_HOME": str(self.home),
            "JAW_SHARED_FOLDERS": str(tests_folder(self.root)),
            "LANG": "C.UTF-8",
            "PATH": str(self.bin),
            "TMUX_TMPDIR": str(self.root),
        }
        for runtime in agent_clis if mock_url else ():
            self.env |= cli_env(runtime, mock_url, self.user_home)
        self.env |= {name: str(value) for name, value in (env or {}).items()}
        self.home, self.user_home = Path(self.env["JAW_HOME"]), Path(self.env["HOME"])
        if not (fresh or "JAW_DATABASE_URL" in self.env or (self.home / DATABASE).exists()):
            self.home.mkdir(parents=True, exist_ok=True)
            shutil.copy(migrated_database(), self.home / DATABASE)
        self.program = str(program)
        self._may_fork = forked
        self._identity = {"user": user, "group": user, "extra_groups": []} if user else {}
        self.log_path = self.root / "panel.log"
        self.log_path.touch()
        self.port = 0
        self.url = self.process = self.first_login_url = None
        self.http = httpx.Client(trust_env=False, verify=False, timeout=120)
        self._offspring = set()

    @property
    def forked(self):
        return self._may_fork and self.program == str(JAW) and not self._identity

    @property
    def token(self):
        return (self.home / "boss-token").read_text().strip()

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def start(self, *args):
        ready = self.launch("serve", "--no-browser", "--port", self.port, *args)
        self.url, self.first_login_url = ready["url"], ready["login_url"]
        self.port = httpx.URL(self.url).port
        return self

    def start_worker(self, name):
        """Be a cluster's `jaw worker`, in place of a web process."""
        self.launch("worker", "--name", name)
        return self

    def launch(self, *args):
        output = self.root / "ready.json"
        with Path(os.devnull).open() as stdin, output.open("w") as stdout, self.log_path.open("a") as log:
            if self.forked:
                kind = head_starts.libraries if head_starts.READ_AT_IMPORT & self.env.keys() else head_starts.panel
                command = [self.program, *map(str, args), "--json"]
                self.process = Fork(kind, command, cwd=self.cwd, env=self.env, streams=(stdin, stdout, log))
                self._offspring.add(psutil.Process(self.process.pid))
            else:
                self.process = self.popen(*args, "--json", stdout=stdout, stderr=log, start_new_session=True)
        wait_for(lambda: output.read_text().endswith("\n") or self.process.poll() is not None, 90, "the panel to start")
        assert self.process.poll() is None, f"The panel did not start:\n{self.log}"
        return json.loads(output.read_text())

    def kill(self, signal_number=signal.SIGKILL):
        """End the panel alone: its keepers and their agents live on. Returns its exit status."""
        self._remember_offspring()
        self.process.send_signal(signal_number)
        return self.process.wait(30)

    def restart(self):
        """Kill the panel if it still runs, and start it on the same port."""
        self.kill()
        return self.start()

    def stop(self):
        """End the panel and every process that it or `popen` started."""
        if self.process:
            self.kill()
        if any(self.root.glob("tmux-*/default")):
            subprocess.run([self.bin / "tmux", "kill-server"], env=self.env, capture_output=True, check=False)
        for process in self.offspring():
            with suppress(psutil.Error):
                process.kill()
        (self.home / "reserve").unlink(missing_ok=True)  # hundreds of them would fill the temporary folder

    def offspring(self):
        """The live processes that came from this panel, those that a killed panel left behind included."""
        self._remember_offspring()
        return [process for process in self._offspring if is_alive(process)]

    def _remember_offspring(self):
        # A keeper is detached, so it is known by its command line, which names a file in this panel's own folder.
        own_folder = f"{self.home}{os.sep}"
        for process in psutil.process_iter(["cmdline"]):
            words = process.info["cmdline"] or ()
            if any("keeper" in word for word in words) and any(word.startswith(own_folder) for word in words):
                self._offspring.add(process)
        for process in list(self._offspring):
            with suppress(psutil.Error):
                self._offspring.update(process.children(recursive=True) if process.is_running() else ())

    def popen(self, *args, cwd=None, env=None, **options):
        """Start a `jaw` command without waiting for it. Its output is text, in pipes."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        options |= self._identity
        command = [self.program, *map(str, args)]
        process = subprocess.Popen(command, cwd=cwd or self.cwd, env=self.env | (env or {}), text=True, **options)
        self._offspring.add(psutil.Process(process.pid))
        return process

    def jaw(self, *args, cwd=None, stdin=None, check=True, env=None, timeout=120):
        if self.forked:
            options = {"cwd": cwd or self.cwd, "env": self.env | (env or {}), "stdin": stdin, "timeout": timeout}
            done = run_forked([self.program, *map(str, args)], **options)
        else:
            process = self.popen(*args, cwd=cwd, env=env, stdin=subprocess.PIPE)
            output = process.communicate(stdin, timeout)
            done = subprocess.CompletedProcess(process.args, process.returncode, *output)
        assert not check or done.returncode == 0, f"jaw {args} exited {done.returncode}:\n{done.stdout}{done.stderr}"
        return done

    def json(self, *args, **options):
        return json.loads(self.jaw(*args, "--json", **options).stdout)

    def api(self, method, path, body=None, token=BOSS, headers=None):
        """An `httpx.Response` for a whole path such as /api/teams. `token=None` sends no identity."""
        token = self.token if token is BOSS else token
        identity = {"Authorization": f"Bearer {token}"} if token else {}
        return self.http.request(method, self.url + path, json=body, headers=identity | (headers or {}))

    def login_url(self):
        """A one-time login link: the one printed at the start, and after that a new one from `jaw open`."""
        link, self.first_login_url = self.first_login_url, None
        return link or self.json("open")["url"]

    def logged_in(self):
        """An `httpx.Client` with the owner's session cookie, for paths such as /teams/NAME/."""
        client = httpx.Client(base_url=self.url, trust_env=False, verify=False, timeout=120)
        assert client.get(self.login_url()).status_code == 302
        return client


def tests_folder(root):
    """Where the tests keep the scripts and signal files that their agents use: pytest's folder, or else `root`."""
    return next((folder for folder in root.parents if folder.parent.name.startswith("pytest-of-")), root)


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@cache
def migrated_database():
    """An empty, migrated database, kept between test runs for as long as the migrations stay the same."""
    sources = [*sorted(CHECKOUT.glob("*/migrations/*.py")), *CHECKOUT.glob("requirements.txt")]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
    database = CHECKOUT / ".panel_cache" / f"{digest}.sqlite3"
    if not database.exists():
        database.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=database.parent) as folder:
            command = [sys.executable, CHECKOUT / "manage.py", "migrate", "--verbosity=0", "--skip-checks"]
            subprocess.run(command, env={"HOME": folder, "JAW_HOME": folder, "PATH": os.environ["PATH"]}, check=True)
            (Path(folder) / DATABASE).replace(database)
    return database
