"""How long tasks wait behind a slow check. Times are in lengths of one check, so they include the panel's own share."""

import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from benchmarks.figures import Figure, Stopwatch
from benchmarks.rig import Rig, running_panel
from tests.support.repos import commit

TEAM = "checks"
TASKS, WORKERS, SECONDS = 16, 4, 8
CULPRIT = 11
RUNS_BY_HAND = 2
CHECK = f"sleep {SECONDS}; test ! -e broken"
WORKER = """
touch "task-$JAW_TASK_ID"
if [ "$JAW_TASK_ID" = {culprit} ]; then
    if [ -e broken ]; then rm broken; else touch broken; fi
fi
"""
SUITE = """
import json, pathlib, sqlite3, zlib
import pytest

@pytest.mark.parametrize("case", range({cases}))
def test_rows_survive_the_round_trip(case):
    rows = [(number, json.dumps({{"case": case, "number": number}})) for number in range(2000)]
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE rows (id INTEGER PRIMARY KEY, body BLOB)")
    database.executemany("INSERT INTO rows VALUES (?, ?)", [(key, zlib.compress(text.encode())) for key, text in rows])
    assert [(key, zlib.decompress(body).decode()) for key, body in database.execute("SELECT * FROM rows")] == rows
    database.close()

def test_nothing_is_broken():
    assert not pathlib.Path("broken").exists()
"""
PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {shlex.quote(sys.executable)} -m pytest -q"


def measure(*, small: bool = False) -> Iterator[Figure]:
    suite = {"test_rows.py": SUITE.format(cases=5 if small else 300), ".gitignore": "__pycache__/\n.pytest_cache/\n"}
    for culprit, name, target in ((0, "", 4), (CULPRIT, ", when one fails once", 11)):
        lengths, _ = _land_tasks(culprit, PYTEST, suite)
        yield Figure(f"{TASKS} tasks land behind pytest{name}", lengths, "lengths", target=target)
    if small:
        return
    lengths, _ = _land_tasks(culprit=0)
    yield Figure(f"{TASKS} tasks land", lengths, "lengths", target=4)
    lengths, back_after = _land_tasks(culprit=CULPRIT)
    yield Figure(f"{TASKS} tasks land, when one fails once", lengths, "lengths", target=11)
    yield Figure("The one that failed is back with its author", back_after, "lengths", target=8)
    yield Figure("Agent runs for 10 tasks, when the check fails without them", _runs_on_a_red_base(), "", target=10)


def _land_tasks(culprit: int, check: str = CHECK, suite: dict[str, str] | None = None) -> tuple[float, float]:
    with running_panel() as rig:
        repo, length, by_hand = rig.make_team(TEAM, "--check", check), float(SECONDS), Stopwatch()
        if suite:
            commit(repo, suite)
            _time_by_hand(rig, repo, check, by_hand)
        rig.hire("Writer", WORKER.format(culprit=culprit))
        for number in range(WORKERS):
            rig.jaw("team", "spawn", TEAM, f"worker-{number}", "--employee", "Writer")
        began = time.time()
        rig.import_tasks(TEAM, [{"title": f"Change {number}"} for number in range(TASKS)])
        rig.jaw("team", "tasks", "wait", TEAM, "--timeout", 1800)
        ended = time.time()
        last_work = max(run["started_at"] for run in rig.get(f"/runs?team={TEAM}") if run["purpose"] == "work")
        if suite:
            _time_by_hand(rig, repo, check, by_hand)
            length = by_hand.medians()[0].value / 1000
    return (ended - began) / length, (datetime.fromisoformat(last_work).timestamp() - began) / length


def _time_by_hand(rig: Rig, repo: Path, check: str, watch: Stopwatch) -> None:
    """Call it before and after the trial, since the machine's speed drifts."""
    for _ in range(RUNS_BY_HAND):
        with watch.timing(check):
            subprocess.run(["sh", "-c", check], cwd=repo, env=rig.panel.env, check=True, capture_output=True)


def _runs_on_a_red_base() -> int:
    with running_panel() as rig:
        repo = rig.make_team(TEAM, "--check", "test ! -e broken")
        commit(repo, {"broken": ""})
        rig.hire("Writer", WORKER.format(culprit=0))
        rig.jaw("team", "spawn", TEAM, "worker", "--employee", "Writer")
        rig.import_tasks(TEAM, [{"title": f"Change {number}"} for number in range(10)])
        rig.panel.jaw("team", "tasks", "wait", TEAM, "--timeout", 100, check=False)
        return sum(run["purpose"] == "work" for run in rig.get(f"/runs?team={TEAM}"))
