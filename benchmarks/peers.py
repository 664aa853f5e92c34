"""The work for which Paperclip and cli-jaw have figures, done the same way."""

import time
from collections.abc import Iterator

from benchmarks.calls import release_a_dependant
from benchmarks.figures import Figure, Stopwatch, summary
from benchmarks.rig import CLOCK, Rig, let_settle, mixed_board, running_panel

TEAM, ROUNDS, AGENTS, TASKS = "plain", 15, 5, 20
DISPATCH = "`jaw dispatch` outside a repository, with 10,000 tasks in another team"
# The goal is half of each time.
PEERS = {
    "Create a task over HTTP": (20, "Paperclip"),
    "Assign, until the agent starts": (163, "Paperclip"),
    "Assign, until its result": (291, "Paperclip"),
    "A dependant starts": (206, "Paperclip"),
    "List 100 tasks": (22, "Paperclip"),
    "List 5,000 tasks": (852, "Paperclip"),
    "Twenty tasks on five agents": (3500, "Paperclip"),
    DISPATCH: (321, "cli-jaw"),
}


def measure() -> Iterator[Figure]:
    watch = Stopwatch()
    with running_panel() as rig:
        rig.hire_clock()
        rig.jaw("team", "init", TEAM, "--no-repo")
        for size in (100, 5_000, 10_000):
            rig.jaw("team", "init", f"of{size}", "--no-repo")
            rig.import_tasks(f"of{size}", mixed_board(size))
        for one_round in (_dispatch, _create, _assign, _dependant, _lists):
            one_round(rig, Stopwatch())
            for _ in range(ROUNDS):
                let_settle()
                one_round(rig, watch)
        _many_tasks(rig, watch)
    for name, (time_taken, peer) in PEERS.items():
        yield summary(name, watch.samples[name], time_taken // 2, f"{time_taken:,} ms, {peer}")


def _dispatch(rig: Rig, watch: Stopwatch) -> None:
    with watch.timing(DISPATCH):
        rig.jaw("dispatch", "--agent", CLOCK, "--task", "Tell the time")


def _create(rig: Rig, watch: Stopwatch) -> None:
    with watch.timing("Create a task over HTTP"):
        rig.create("of10000")


def _assign(rig: Rig, watch: Stopwatch) -> None:
    began = time.time()
    with watch.timing("Assign, until its result"):
        task = rig.post("/dispatch", team=TEAM, agent=CLOCK, task="Tell the time")["task"]["id"]
        started = float(rig.finished(TEAM, task, brief=True)["result"])
    watch.note("Assign, until the agent starts", began, started)


def _dependant(rig: Rig, watch: Stopwatch) -> None:
    watch.note("A dependant starts", *release_a_dependant(rig, TEAM))


def _lists(rig: Rig, watch: Stopwatch) -> None:
    for size in (100, 5_000):
        with watch.timing(f"List {size:,} tasks"):
            rig.get(f"/teams/of{size}/tasks")


def _many_tasks(rig: Rig, watch: Stopwatch) -> None:
    rig.jaw("team", "init", "five", "--no-repo")
    for number in range(AGENTS):
        rig.jaw("team", "spawn", "five", f"worker{number}", "--employee", CLOCK)
    for stopwatch in (Stopwatch(), watch, watch, watch):
        with stopwatch.timing("Twenty tasks on five agents"):
            for _ in range(TASKS):
                rig.create("five")
            assert rig.get("/teams/five/wait?listing=none")["all_done"]
