"""Runs a runtime as the panel does: under a keeper, confined, with its output read as it comes."""

import json
import os
import select
import time
import uuid
from dataclasses import dataclass, field

import pytest

from employees.keeper import control
from employees.keeper.job import Confinement, Job
from employees.keeper.spool import Spool, quiet_bell
from employees.runs.environment import remove_run_dir, run_environment
from employees.runtimes.base import Kind, Progress, Request
from employees.runtimes.registry import all_logins, get_runtime
from employees.runtimes.stream import read_stream

TOKEN = "the-runs-token"
LINGER_SECONDS = 3


def use_environment(monkeypatch, env):
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in env.items():
        monkeypatch.setenv(name, value)


@dataclass
class Outcome:
    progress: Progress
    events: list = field(default_factory=list)
    output: str = ""

    def texts(self, kind: Kind):
        return [event.text for event in self.events if event.kind == kind]

    def __repr__(self):
        return f"{self.progress}\n{self.output[-3000:]}"


class Bench:
    """Nothing under `root` can be written but what the panel allows and what the launch asks for."""

    def __init__(self, root, name, command=""):
        self.root, self.runtime, self.command = root, get_runtime(name), command
        self.home, self.cwd, self.state = root / "home", root / "작업 folder", root / "state"
        for folder in (self.home, self.cwd, self.state):
            folder.mkdir(exist_ok=True)
        self.env = {"HOME": str(self.home), "LANG": "C.UTF-8", "PATH": os.defpath}
        self.cache = root / "cache"
        self.means = None

    def request(self, prompt="Do it.", **changes):
        run_dir = self.root / f"run-{uuid.uuid4().hex[:8]}"
        env = run_environment(
            inherited=self.env, keep=["*"], cache_dir=self.cache, run_dir=run_dir, tool_dir=self.root / "tools"
        )
        values = {"instructions": "Be brief.", "cwd": self.cwd, "command": self.command} | changes
        return Request(prompt, state_dir=self.state, run_dir=run_dir, env=env | {"JAW_TOKEN": TOKEN}, **values)

    def run(self, prompt="Do it.", *, after=None, stop_when=None, **changes):
        progress = Progress()
        if after:
            changes["session_id"] = after.progress.session_id
            progress.earlier_input_tokens = after.progress.input_tokens + after.progress.earlier_input_tokens
            progress.earlier_output_tokens = after.progress.output_tokens + after.progress.earlier_output_tokens
            progress.earlier_cost_usd = (after.progress.cost_usd or 0) + after.progress.earlier_cost_usd
        request = self.request(prompt, **changes)
        spool = Spool(self.root / "spools" / request.run_dir.name)
        job = self._job(request, progress)
        keeper = control.Keeper.spawn(spool)
        try:
            keeper.begin(job)
            outcome, ending = self._follow(spool, keeper, Outcome(progress), stop_when)
        finally:
            control.stop(keeper.pid, keeper.started, spool)
        stderr = spool.stderr.read_text(errors="replace")
        outcome.output = f"{spool.stdout.read_text(errors='replace')}\n{ending}\n{stderr}"
        exit_code = -(ending.signal or 1) if ending.code is None else ending.code
        self.runtime.conclude(outcome.progress, exit_code=exit_code, stderr=stderr, run_dir=request.run_dir)
        remove_run_dir(request.run_dir)
        return outcome

    def _job(self, request, progress):
        launch = self.runtime.launch(request)
        progress.memory = launch.memory
        env = {name: value for name, value in request.env.items() if name not in launch.unset} | launch.env
        confinement = None
        if request.confined:
            if not control.confinement_in_force():
                pytest.skip("needs a system that can confine a run")
            own = (self.state, self.cache, request.run_dir, *launch.writable)
            confinement = Confinement(
                writable=own if request.read_only else (request.cwd, *own),
                readable=launch.readable,
                protected=(self.root,),
                logins=all_logins(request),
                needed=(*launch.needed, control.IMPORT_ROOT),
                login_folders=launch.login_folders,
                settings=launch.settings,
                own_folders=launch.own_folders,
                scratch=request.run_dir,
            )
        return Job(
            launch.argv,
            request.cwd,
            env,
            launch.stdin,
            request.run_dir.name,
            90,
            request.silence_limit,
            0,
            confinement,
            pulse=launch.pulse,
            means=self.means,
        )

    def _follow(self, spool, keeper, outcome, stop_when):
        bell, offset, working_at = spool.open_bell(), 0, time.monotonic()
        try:
            while True:
                select.select([bell], [], [], 0.2)
                quiet_bell(bell)
                ending = spool.exit_record()
                chunk = spool.stdout.read_bytes()[offset:]
                events, used = read_stream(self.runtime, chunk, outcome.progress, final=bool(ending))
                self.runtime.count_usage(outcome.progress)
                self.runtime.overhear(spool.stderr.read_text(errors="replace"), outcome.progress)
                outcome.progress = Progress(**json.loads(json.dumps(vars(outcome.progress))))  # as if stored
                outcome.events += events
                offset += used
                if ending:
                    return outcome, ending
                if not outcome.progress.finished:
                    working_at = time.monotonic()
                if time.monotonic() - working_at > LINGER_SECONDS or (stop_when and stop_when(outcome)):
                    control.stop(keeper.pid, keeper.started, spool)
        finally:
            os.close(bell)
