"""The yardsticks, the start, and the cost of an idle panel."""

import subprocess
import sys
import time
from collections.abc import Iterator

from benchmarks.figures import Figure, Stopwatch, summary
from benchmarks.rig import CLOCK, MB, Rig, cpu_seconds, mixed_board, running_panel

IDLE_SECONDS = 20
PAUSED_TEAMS = 200


def measure() -> Iterator[Figure]:
    watch = Stopwatch()
    for code, beside_peers in (("pass", 14), ("import http.client", 51)):
        for _ in range(30):
            with watch.timing(code):
                subprocess.run([sys.executable, "-c", code], env={}, check=True)
        yield summary(f'`python -c "{code}"`', watch.samples[code], peer=f"{beside_peers} ms on their machine")

    with running_panel() as rig:
        rig.make_team("idle")
        rig.import_tasks("idle", mixed_board(100))
        rig.hire_clock()
        for _ in range(5):
            rig.panel.kill()
            with watch.timing("start"):
                process = rig.panel.popen("serve", "--no-browser", "--port", rig.panel.port, "--json")
                process.stdout.readline()
                rig.get("/teams")
            rig.panel.process = process
        yield summary("Start until ready", watch.samples["start"], 2000, "10 ms, jikime")

        rig.jaw("dispatch", "--team", "idle", "--agent", CLOCK, "--task", "Tell the time")
        rig.page("/teams/idle/")
        busy = _idle_cpu(rig)
        yield Figure("Idle memory", rig.process.memory_info().rss / MB, "MB", target=130, peer="9 MB, jikime")
        yield Figure("Idle CPU, of one core", busy, "%", target=1)
        rig.tool("list_teams")
        yield Figure("Idle memory, once MCP has been used", rig.process.memory_info().rss / MB, "MB", target=130)

        for number in range(PAUSED_TEAMS):
            rig.post("/teams", name=f"paused-{number}")
            rig.post(f"/teams/paused-{number}/pause")
            rig.create(f"paused-{number}")
        yield Figure(f"Idle CPU, with {PAUSED_TEAMS} paused teams that have a task each", _idle_cpu(rig), "%", target=1)


def _idle_cpu(rig: Rig) -> float:
    time.sleep(1)
    before = cpu_seconds(rig.process)
    time.sleep(IDLE_SECONDS)
    return 100 * (cpu_seconds(rig.process) - before) / IDLE_SECONDS
