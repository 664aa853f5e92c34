"""A hundred agents that each print twenty events a second, with ten browsers watching."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from benchmarks import talker
from benchmarks.figures import Figure, Stopwatch, p95, summary
from benchmarks.rig import MB, Rig, cpu_seconds, running_panel
from benchmarks.watcher import TICK, Watcher
from tests.support.waiting import wait_for

TEAM = "load"
AGENTS, PER_SECOND, SECONDS, BROWSERS = 100, 20, 20, 10
EVENTS = PER_SECOND * SECONDS


def measure() -> Iterator[Figure]:
    with running_panel(JAW_MAX_RUNS=AGENTS, JAW_MAX_RUNS_PER_RUNTIME=AGENTS) as rig:
        go = talker.install(rig, events=EVENTS, per_second=PER_SECOND)
        rig.make_team(TEAM, "--max-members", AGENTS)
        for number in range(AGENTS):
            rig.post(f"/teams/{TEAM}/members", name=f"talker-{number}", employee=talker.NAME)
        rig.page(f"/teams/{TEAM}/")
        memory_before = rig.process.memory_info().rss
        watch = Stopwatch()
        with watch.timing("start"):
            rig.import_tasks(TEAM, [{"title": f"Talk {number}"} for number in range(AGENTS)])
            runs = wait_for(lambda: _once_all_run(rig), 120)

        with ExitStack() as stack:
            watchers = [
                stack.enter_context(Watcher(rig, f"/teams/{TEAM}/tasks/{run['task']}/", run["id"]))
                for run in runs[:BROWSERS]
            ]
            time.sleep(2)
            go.touch()
            began, cpu_before = time.time(), cpu_seconds(rig.process)
            while time.time() - began < SECONDS:
                time.sleep(0.5)
                with watch.timing("board"):
                    rig.page(f"/teams/{TEAM}/")
            busy = (cpu_seconds(rig.process) - cpu_before) / (time.time() - began)
            memory = rig.process.memory_info().rss - memory_before + _keepers_memory(rig)
            wait_for(lambda: all(len(watcher.delays) == EVENTS for watcher in watchers), 120, "every event to be shown")
        go.unlink()
        rig.jaw("team", "tasks", "wait", TEAM, "--timeout", 120)
        wrong = sum(_lost_or_doubled(rig, run["id"]) for run in runs)

    delays = [delay for watcher in watchers for delay in watcher.delays.values()]
    yield Figure(f"Events lost or doubled, of {AGENTS * EVENTS:,}", wrong, "", target=0)
    yield Figure("From printing until a browser has it, p95", p95(delays), target=250)
    yield summary("The board meanwhile", watch.samples["board"], 200)
    yield Figure("Memory per run, beside the agent", memory / AGENTS / MB, "MB", target=15)
    yield Figure("The panel's CPU, of one core", 100 * busy, "%")
    yield Figure(f"Starting all {AGENTS}, each in a new worktree", watch.samples["start"][0])


def _once_all_run(rig: Rig) -> list[Any]:
    runs = rig.get(f"/runs?team={TEAM}")
    return runs if len(runs) == AGENTS else []


def _keepers_memory(rig: Rig) -> int:
    """Resident size, so the pages that keepers share are counted for each of them."""
    return sum(child.memory_info().rss for child in rig.process.children())


def _lost_or_doubled(rig: Rig, run: int) -> int:
    stored = [int(number) for number, _ in TICK.findall(rig.jaw("run", "logs", run))]
    return len(set(range(EVENTS)) - set(stored)) + len(stored) - len(set(stored))
