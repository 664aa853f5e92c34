"""A panel whose disk fills up. The disk is a small tmpfs, so the story runs in a mount namespace of its own."""

import os
import resource
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.support.crew import Crew
from tests.support.panel import Panel
from tests.support.programs import CHECKOUT
from tests.support.repos import make_repo
from tests.support.waiting import wait_for

UNSHARE = ["unshare", "--mount", "--map-root-user"]


def fill(file):
    with suppress(OSError), file.open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(65536))


def health(panel):
    return panel.api("GET", "/healthz").status_code


def ride_out_a_full_disk(panel, disk):
    crew, doomed = Crew(panel, make_repo(disk / "repo")), Crew(panel, make_repo(disk / "other"), "doomed")
    for name in ("ann", "bob", "cy"):
        crew.seat(name)
    crew.seat("dee", "echo heard >> $SIGNALS/heard")
    doomed.seat("eve")
    doomed.settled(doomed.add("echo a > a"))
    ends_well = crew.add("echo a >> a; signal ann; await full", "--agent", "ann")
    fails = crew.add("signal bob; await full; head -c 20000000 /dev/zero > b || exit 1; echo b > b", "--agent", "bob")
    unwanted = crew.add("signal cy; await never", "--agent", "cy")
    for name in ("ann", "bob", "cy"):
        crew.heard(name)

    fill(disk / "filler")
    wait_for(lambda: shutil.disk_usage(disk).free, 30, "some of the reserve to be given up")
    crew.signal("full")
    crew.until(fails, reason="disk_full")
    wait_for(lambda: shutil.disk_usage(disk).free > 2**19, 30, "more of the reserve")
    later = crew.add("echo c > c")
    assert (health(panel), crew.task(later)["reason"]) == (503, "disk_full")
    assert crew.team("tasks cancel", unwanted)["status"] == "cancelled"
    crew.team("inbox send", "dee", "Hello")
    doomed.team("lifecycle destroy")
    panel.restart()

    os.truncate(reserve := panel.home / "reserve", 0)
    fill(disk / "filler")
    sendings = (panel.jaw("team", "inbox", "send", "crew", "user", "x" * 100_000, check=False) for _ in range(100))
    assert "disk is full" in next(each.stderr for each in sendings if each.returncode)  # once SQLite's log is used up
    panel.kill()
    fill(disk / "filler")
    start = panel.jaw("serve", "--no-browser", "--port", 0, check=False, timeout=30)
    assert ("disk is full" in start.stderr, "Traceback" in start.stderr) == (True, False), start.stderr

    os.truncate(disk / "filler", (disk / "filler").stat().st_size - 2**21)
    panel.start()
    (disk / "filler").unlink()
    assert [crew.settled(each)["status"] for each in (ends_well, fails, later)] == ["done"] * 3
    assert (crew.files(), crew.read("a"), health(panel)) == (["README.md", "a", "b", "c"], "a", 200)
    crew.heard("heard")
    wait_for(lambda: reserve.stat().st_size == 8 * 2**20, 30, "the reserve to be taken again")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a mount namespace")
def test_a_full_disk_is_shown_leaves_a_way_out_and_passes_by_itself(tmp_path):
    if subprocess.run([*UNSHARE, "true"], check=False).returncode:
        pytest.skip("needs a mount namespace")
    story = [*UNSHARE, sys.executable, "-m", __name__, tmp_path]
    told = subprocess.run(story, cwd=CHECKOUT, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)
    assert told.returncode == 0, told.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_database_that_cannot_be_written_fails_the_health_check_until_it_can(crew):
    crew.seat("ann")
    task = crew.add("echo a >> a; signal wrote; await go; signal ended")
    crew.heard("wrote")
    process = psutil.Process(crew.panel.process.pid)
    limits = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (1, limits[1]))

    crew.signal("go")
    wait_for(lambda: health(crew.panel) == 503, 30, "the health check to fail")
    process.rlimit(resource.RLIMIT_FSIZE, limits)

    assert (health(crew.panel), crew.settled(task)["status"], crew.read("a")) == (200, "done", "a")


if __name__ == "__main__":
    root = Path(sys.argv[1])
    (small := root / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "small", small], check=True)
    own_panel = Panel(root, env={"JAW_HOME": small / "data"})
    try:
        ride_out_a_full_disk(own_panel.start(), small)
    finally:
        own_panel.stop()
