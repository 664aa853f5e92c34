"""Sizes far above real use. Cost should grow no faster than the work."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from benchmarks import talker
from benchmarks.calls import TASKS, TEAM, by_http
from benchmarks.figures import Figure, Stopwatch
from benchmarks.rig import CLOCK, MB, Rig, let_settle, mixed_board, running_panel

REPEATS = 5
CHAIN = 10_000
EVENTS = 1_000_000


def measure() -> Iterator[Figure]:
    cases = {
        "100,000 tasks": _many_tasks,
        "A chain of 10,000": _long_chain,
        "A million events": _long_transcript,
        "50,000 files": _large_repository,
    }
    for label, case in cases.items():
        watch = Stopwatch()
        with running_panel() as rig:
            case(rig, watch)
            memory = Figure("the panel's memory afterwards", rig.process.memory_info().rss / MB, "MB")
        yield from (replace(figure, name=f"{label}: {figure.name}") for figure in (*watch.medians(), memory))


def _many_tasks(rig: Rig, watch: Stopwatch) -> None:
    rig.make_team(TEAM)
    rig.hire_clock()
    rows = mixed_board(50_000)
    for _ in range(2):
        with watch.timing("import 50,000"):
            rig.import_tasks(TEAM, rows)
    with ThreadPoolExecutor() as background:
        search = background.submit(rig.jaw, "search", "upload")  # it returns once the index has every task
        while not search.done():
            with watch.timing("HTTP: create, while the search indexes them"):
                rig.create(TEAM)
            let_settle(0.2)
        search.result()
    for _ in range(REPEATS):
        by_http(rig, watch)
        with watch.timing("the board"):
            rig.page(f"/teams/{TEAM}/")
        with watch.timing("`dispatch`"):
            rig.jaw("dispatch", "--team", TEAM, "--agent", CLOCK, "--task", "Tell the time")
    with watch.timing("`tasks list`"):
        rig.jaw("team", "tasks", "list", TEAM)


def _long_chain(rig: Rig, watch: Stopwatch) -> None:
    rig.make_team(TEAM)
    rows = [{"id": link, "title": f"Link {link}", "depends_on": [link - 1] if link else []} for link in range(CHAIN)]
    with watch.timing("import"):
        rig.import_tasks(TEAM, rows)
    ids = [task["id"] for task in rig.get(TASKS)]
    for task in ids[:REPEATS]:
        with watch.timing("refuse a cycle"):
            answer = rig.panel.api("PATCH", f"/api{TASKS}/{task}", {"depends_on": [ids[-1]]})
        assert answer.is_client_error
        rig.post(f"{TASKS}/{task}/claim", agent="outsider")
        with watch.timing("complete the head"):
            rig.post(f"{TASKS}/{task}/complete", agent="outsider")
        with watch.timing("ask whether the tail can move"):
            rig.get(f"{TASKS}/{ids[-1]}/wait?timeout=0")
        with watch.timing("the graph page"):
            rig.page(f"/teams/{TEAM}/graph/")
    with watch.timing("cancel the head"):
        rig.post(f"{TASKS}/{ids[REPEATS]}/cancel")


def _long_transcript(rig: Rig, watch: Stopwatch) -> None:
    rig.make_team(TEAM)
    talker.install(rig, events=EVENTS)
    began = time.time()
    task = rig.post("/dispatch", team=TEAM, agent=talker.NAME, task="Talk")["task"]["id"]
    while not rig.get(f"{TASKS}/{task}/wait?timeout=0")["at_rest"]:
        with watch.timing("the board, meanwhile"):
            rig.page(f"/teams/{TEAM}/")
        time.sleep(0.5)
    watch.note("printed, parsed and stored", began, time.time())
    run = rig.finished(TEAM, task)["runs"][0]
    assert rig.get(f"/runs/{run}/events?after={EVENTS - 1}")["events"]
    for _ in range(REPEATS):
        with watch.timing("the transcript's end"):
            rig.page(f"/runs/{run}/pages/")
        with watch.timing("its middle"):
            rig.page(f"/runs/{run}/pages/?first=10000&last=10001")
        with watch.timing("the task's page"):
            rig.page(f"/teams/{TEAM}/tasks/{task}/")


def _large_repository(rig: Rig, watch: Stopwatch) -> None:
    rig.make_team(TEAM, files=50_000)
    rig.hire("Writer", 'date +%s.%N | tee "task-$JAW_TASK_ID.txt"')
    order = ("dispatch", "--team", TEAM, "--agent", "Writer", "--task", "Write a file")
    with watch.timing("the first `dispatch`, which checks out a worktree"):
        rig.jaw(*order)
    for _ in range(REPEATS):
        began = time.time()
        answer = rig.jaw(*order)
        watch.note("`dispatch` until the agent starts", began, float(answer))
        watch.note("`dispatch` until its change is merged", began, time.time())
    with watch.timing("`team merge`"):
        rig.jaw("team", "merge", TEAM)
