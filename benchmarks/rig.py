"""A panel of its own for each measurement, and the four ways in: command, API, MCP and pages."""

import json
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import httpx
import psutil

from tests.support.panel import Panel
from tests.support.programs import JAW
from tests.support.repos import git, make_repo

MB = 2**20
OTHER_VERSION = "BENCHMARK_JAW"  # names the `jaw` of another installation, to be measured in place of this one
CLOCK = "Clock"  # an employee that answers at once, with the time at which it started


class Rig:
    def __init__(self, panel: Panel) -> None:
        self.panel = panel

    @cached_property
    def browser(self) -> httpx.Client:
        return self.panel.logged_in()

    @property
    def process(self) -> psutil.Process:
        assert self.panel.process
        return psutil.Process(self.panel.process.pid)

    def jaw(self, *args: object) -> str:
        """Not `Panel.jaw`, whose bookkeeping and timeout would add to the time."""
        command = [self.panel.program, *map(str, args)]
        done = subprocess.run(command, cwd=self.panel.cwd, env=self.panel.env, input="", capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{shlex.join(command)} exited {done.returncode}: {done.stdout}{done.stderr}")
        return done.stdout

    def get(self, path: str) -> Any:
        return checked(self.panel.api("GET", f"/api{path}")).json()

    def post(self, path: str, **body: object) -> Any:
        return checked(self.panel.api("POST", f"/api{path}", body)).json()

    def tool(self, tool: str, /, **arguments: object) -> Any:
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        answer = self.panel.api("POST", "/mcp", call, headers={"Accept": "application/json, text/event-stream"})
        result = checked(answer).json()["result"]
        if result.get("isError"):
            raise RuntimeError(f"The tool {tool} refused: {result['content']}")
        return json.loads(result["content"][0]["text"])

    def page(self, path: str) -> str:
        return checked(self.browser.get(path, follow_redirects=True)).text

    def hire(self, name: str, script: str) -> None:
        self.jaw("employee", "add", name, "--runtime", "command", "--command", shlex.join(["sh", "-c", script]))

    def hire_clock(self) -> None:
        self.jaw("employee", "add", CLOCK, "--runtime", "command", "--command", "date +%s.%N")

    def make_team(self, name: str, *settings: object, files: int = 20) -> Path:
        """A team around a new repository, which is returned."""
        repo = make_repo(self.panel.root / f"{name}-repo")
        for number in range(files):
            path = repo / f"package{number // 100}" / f"module{number}.py"
            path.parent.mkdir(exist_ok=True)
            path.write_text(f"VALUE = {number}\n" * 20)
        git(repo, "add", ".")
        git(repo, "-c", "gc.auto=0", "commit", "--quiet", "-m", "Add the modules")
        git(repo, "gc", "--quiet")
        self.jaw("team", "init", name, "--repo", repo, *settings)
        return repo

    def import_tasks(self, team: str, rows: list[dict[str, Any]]) -> None:
        path = self.panel.root / "import.json"
        path.write_text(json.dumps(rows))
        self.jaw("team", "tasks", "import", team, path)

    def create(self, team: str, **fields: object) -> int:
        return int(self.post(f"/teams/{team}/tasks", title="Measured", **fields)["id"])

    def claimed(self, team: str) -> int:
        """A new task, held by someone whom the panel never launches."""
        task = self.create(team)
        self.post(f"/teams/{team}/tasks/{task}/claim", agent="outsider")
        return task

    def finished(self, team: str, task: int, *, brief: bool = False) -> Any:
        task_json = self.get(f"/teams/{team}/tasks/{task}/wait?timeout=110&brief={brief}")["task"]
        if task_json["status"] != "done":
            raise RuntimeError(f"Task {task} is {task_json['status']}: {task_json['detail']}")
        return task_json


@contextmanager
def running_panel(agent_clis: Sequence[str] = (), mock_url: str | None = None, /, **env: object) -> Iterator[Rig]:
    with tempfile.TemporaryDirectory(prefix="jaw-bench-", ignore_cleanup_errors=True) as root:
        program = Path(os.environ.get(OTHER_VERSION, JAW))
        panel = Panel(root, env=env, agent_clis=agent_clis, mock_url=mock_url, program=program, fresh=program != JAW)
        try:
            yield Rig(panel.start())
        except Exception as error:
            error.add_note(f"The panel's log ends:\n{panel.log[-4000:]}")
            raise
        finally:
            panel.stop()


def checked(response: httpx.Response) -> httpx.Response:
    if response.is_error:
        raise RuntimeError(f"{response.url} answered {response.status_code}: {response.text[:500]}")
    return response


def mixed_board(size: int) -> list[dict[str, Any]]:
    """Of every ten tasks five are done, one is in the backlog, three are ready and one waits for another."""
    statuses = ["done"] * 5 + ["backlog"] + ["pending"] * 4
    return [
        {
            "id": number,
            "title": f"Make part {number} of the upload service retry",
            "description": "Retry on a timeout, with a growing pause, and log each attempt. " * 3,
            "status": statuses[number % 10],
            "priority": number % 3,
            "depends_on": [number - 1] if number % 10 == 9 else [],
        }
        for number in range(size)
    ]


def cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def let_settle(seconds: float = 0.03) -> None:
    """So that one sample does not pay for what the one before it left the panel to do."""
    time.sleep(seconds)
