"""What the panel adds to each merged task, and to getting work out, when agents and checks take no time."""

import time
from collections.abc import Iterator

from benchmarks.figures import Figure, Stopwatch
from benchmarks.rig import Rig, running_panel
from tests.support.repos import commit, git

TEAM = "merging"
TASKS, WORKERS, FILES = 20, 5, 1000
# Every fourth task also adds a line to one shared file, so these conflict. Resolving keeps both sides.
WORKER = """
echo "$JAW_TASK_ID" > "task-$JAW_TASK_ID.txt"
if [ $((JAW_TASK_ID % 4)) = 0 ]; then
    { grep -v '^[<=>|]' README.md; echo "$JAW_TASK_ID"; } | sort -u > next && mv next README.md
fi
"""
CHECK = "! grep -q '^<<<<<<<' README.md"
UNMERGED, SAMPLES = 100, 3
OWN_FILE = 'date +%s%N >> "task-$JAW_TASK_ID.txt"'


def measure() -> Iterator[Figure]:
    yield from _landing()
    yield from _leaving()


def _landing() -> Iterator[Figure]:
    for label, settings in (("without a check", ()), ("with a check", ("--check", CHECK))):
        with running_panel() as rig:
            repo = rig.make_team(TEAM, *settings, files=FILES)
            _seat_workers(rig, WORKER)
            began = time.time()
            _finish(rig, TASKS)
            elapsed = time.time() - began
            assert git(repo, "rev-list", "--count", f"main..jaw/{TEAM}/integration") == str(TASKS)
            work_runs = sum(run["purpose"] == "work" for run in rig.get(f"/runs?team={TEAM}"))
        yield Figure(f"Per merged task, {label}", 1000 * elapsed / TASKS, target=300)
        yield Figure(f"Conflicts sent back, {label}", work_runs - TASKS, "")


def _leaving() -> Iterator[Figure]:
    """Whole commands. Where the files that leave are new, that includes one run of the check."""
    watch = Stopwatch()
    with running_panel() as rig:
        repo = rig.make_team(TEAM, "--check", CHECK, files=FILES)
        _seat_workers(rig, OWN_FILE)

        def timed(command: str, case: str, *args: object) -> None:
            with watch.timing(f"`team {command}`, {case}"):
                rig.jaw("team", *command.split(), TEAM, *args)

        for _ in range(SAMPLES):
            _finish(rig, 1)
            timed("merge", "all of 1 task")
        _finish(rig, UNMERGED)
        among = f"one of {UNMERGED} unmerged tasks"
        for sample in range(SAMPLES):
            delivered, discarded, merged = (UNMERGED // 2 + 3 * sample + each for each in range(3))
            timed("deliver", among, delivered)
            timed("tasks reply", among, delivered, "Once more")
            rig.finished(TEAM, delivered)
            timed("tasks revert", f"discarding {among}", discarded)
            _finish(rig, 1)
            timed("merge", among, merged)
            _finish(rig, 1)
        commit(repo, {"mine.txt": "1\n"})
        before = git(repo, "rev-parse", "main")
        timed("merge", f"all of {UNMERGED} tasks, after a commit of yours")
        assert git(repo, "rev-list", "--count", f"{before}..main") == str(UNMERGED)
    yield from watch.medians()


def _seat_workers(rig: Rig, script: str) -> None:
    rig.hire("Writer", script)
    for number in range(WORKERS):
        rig.jaw("team", "spawn", TEAM, f"worker-{number}", "--employee", "Writer")


def _finish(rig: Rig, count: int) -> None:
    rig.import_tasks(TEAM, [{"title": f"Change {number}"} for number in range(count)])
    rig.jaw("team", "tasks", "wait", TEAM, "--timeout", 300)
