"""What the panel adds to each merged task, when agents and checks take no time."""

import time
from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.rig import running_panel
from tests.support.repos import git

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


def measure() -> Iterator[Figure]:
    for label, settings in (("without a check", ()), ("with a check", ("--check", CHECK))):
        with running_panel() as rig:
            repo = rig.make_team(TEAM, *settings, files=FILES)
            rig.hire("Writer", WORKER)
            for number in range(WORKERS):
                rig.jaw("team", "spawn", TEAM, f"worker-{number}", "--employee", "Writer")
            began = time.time()
            rig.import_tasks(TEAM, [{"title": f"Change {number}"} for number in range(TASKS)])
            rig.jaw("team", "tasks", "wait", TEAM, "--timeout", 300)
            elapsed = time.time() - began
            assert git(repo, "rev-list", "--count", f"main..jaw/{TEAM}/integration") == str(TASKS)
            work_runs = sum(run["purpose"] == "work" for run in rig.get(f"/runs?team={TEAM}"))
        yield Figure(f"Per merged task, {label}", 1000 * elapsed / TASKS, target=300)
        yield Figure(f"Conflicts sent back, {label}", work_runs - TASKS, "")
