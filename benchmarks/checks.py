"""How long tasks wait behind a slow check. Times are in lengths of one check, so they include the panel's own share."""

import time
from collections.abc import Iterator
from datetime import datetime

from benchmarks.figures import Figure
from benchmarks.rig import running_panel
from tests.support.repos import commit

TEAM = "checks"
TASKS, WORKERS, SECONDS = 16, 4, 8
CULPRIT = 11
CHECK = f"sleep {SECONDS}; test ! -e broken"
WORKER = """
touch "task-$JAW_TASK_ID"
if [ "$JAW_TASK_ID" = {culprit} ]; then
    if [ -e broken ]; then rm broken; else touch broken; fi
fi
"""


def measure() -> Iterator[Figure]:
    lengths, _ = _land_tasks(culprit=0)
    yield Figure(f"{TASKS} tasks land", lengths, "lengths", target=4)
    lengths, back_after = _land_tasks(culprit=CULPRIT)
    yield Figure(f"{TASKS} tasks land, when one fails once", lengths, "lengths", target=11)
    yield Figure("The one that failed is back with its author", back_after, "lengths", target=8)
    yield Figure("Agent runs for 10 tasks, when the check fails without them", _runs_on_a_red_base(), "", target=10)


def _land_tasks(culprit: int) -> tuple[float, float]:
    with running_panel() as rig:
        rig.make_team(TEAM, "--check", CHECK)
        rig.hire("Writer", WORKER.format(culprit=culprit))
        for number in range(WORKERS):
            rig.jaw("team", "spawn", TEAM, f"worker-{number}", "--employee", "Writer")
        began = time.time()
        rig.import_tasks(TEAM, [{"title": f"Change {number}"} for number in range(TASKS)])
        rig.jaw("team", "tasks", "wait", TEAM, "--timeout", 600)
        ended = time.time()
        last_work = max(run["started_at"] for run in rig.get(f"/runs?team={TEAM}") if run["purpose"] == "work")
    return (ended - began) / SECONDS, (datetime.fromisoformat(last_work).timestamp() - began) / SECONDS


def _runs_on_a_red_base() -> int:
    with running_panel() as rig:
        repo = rig.make_team(TEAM, "--check", "test ! -e broken")
        commit(repo, {"broken": ""})
        rig.hire("Writer", WORKER.format(culprit=0))
        rig.jaw("team", "spawn", TEAM, "worker", "--employee", "Writer")
        rig.import_tasks(TEAM, [{"title": f"Change {number}"} for number in range(10)])
        rig.panel.jaw("team", "tasks", "wait", TEAM, "--timeout", 100, check=False)
        return sum(run["purpose"] == "work" for run in rig.get(f"/runs?team={TEAM}"))
