"""The everyday calls, on a small and a large board."""

import json
import time
from collections.abc import Iterator

from benchmarks.figures import Figure, Stopwatch, summary
from benchmarks.rig import CLOCK, Rig, let_settle, mixed_board, running_panel
from tests.support.sockets import next_message, open_socket, subscribe

TEAM = "board"
TASKS = f"/teams/{TEAM}/tasks"
SIZES = (100, 10_000)
ROUNDS = 15
WRITES = ("create", "claim", "send", "complete")
# For each row: the targets at the two sizes, then the best peer's medians and its name.
GOALS: dict[str, tuple[tuple[float | None, ...], tuple[float | None, ...], str]] = {
    **{f"CLI: {call}": ((70, 70), (4, 4), "jikime") for call in WRITES},
    "CLI: complete": ((70, 70), (7, 207), "jikime"),
    "CLI: list everything": ((70, 200), (6, 231), "jikime"),
    **{f"HTTP: {call}": ((10, 10), (2, 2), "cli-jaw") for call in WRITES},
    **{f"MCP: {call}": ((10, 10), (None, None), "") for call in (*WRITES, "list the newest")},
    "`dispatch` until the agent starts": ((115, 115), (6, None), "jikime"),
    "`dispatch` until its result is printed": ((160, 160), (321, None), "cli-jaw"),
    "Completion until a waiter returns": ((40, 40), (81, None), "cli-jaw"),
    "Completion until the dependent's agent starts": ((200, 200), (2500, None), "ClawTeam and jikime"),
    "Task change until the socket has it": ((25, 25), (878, 1200), "ClawTeam or jikime"),
    "Board, rendered": ((100, 100), (None, 36), "cli-jaw, data only"),
}


def measure() -> Iterator[Figure]:
    watches = [_measure_board(size) for size in SIZES]
    for name, (targets, peers, peer_name) in GOALS.items():
        for size, watch, target, peer in zip(SIZES, watches, targets, peers, strict=True):
            best_peer = f"{peer:,} ms, {peer_name}" if peer else ""
            yield summary(f"{name}, {size:,} tasks", watch.samples[name], target, best_peer)


def _measure_board(size: int) -> Stopwatch:
    watch = Stopwatch()
    with running_panel() as rig:
        rig.make_team(TEAM)
        rig.import_tasks(TEAM, mixed_board(size))
        rig.hire_clock()
        for one_round in (_reads, _by_command, by_http, _by_tool, _dispatch, _waiter, _dependent, _push):
            one_round(rig, Stopwatch())  # the first use imports modules, compiles templates and makes a worktree
            for _ in range(ROUNDS):
                let_settle()
                one_round(rig, watch)
    return watch


def _reads(rig: Rig, watch: Stopwatch) -> None:
    with watch.timing("CLI: list everything"):
        rig.jaw("team", "tasks", "list", TEAM)
    with watch.timing("MCP: list the newest"):
        rig.tool("list_tasks", team=TEAM)
    with watch.timing("Board, rendered"):
        rig.page(f"/teams/{TEAM}/")


def _by_command(rig: Rig, watch: Stopwatch) -> None:
    with watch.timing("CLI: create"):
        task = json.loads(rig.jaw("team", "tasks", "create", TEAM, "Measured", "--json"))["id"]
    with watch.timing("CLI: claim"):
        rig.jaw("team", "tasks", "claim", TEAM, task, "--agent", "outsider")
    with watch.timing("CLI: send"):
        rig.jaw("team", "inbox", "send", TEAM, "outsider", "How is it going?")
    with watch.timing("CLI: complete"):
        rig.jaw("team", "tasks", "complete", TEAM, task, "--agent", "outsider", "--result", "Done")


def by_http(rig: Rig, watch: Stopwatch) -> None:
    with watch.timing("HTTP: create"):
        task = rig.create(TEAM)
    let_settle()
    with watch.timing("HTTP: claim"):
        rig.post(f"{TASKS}/{task}/claim", agent="outsider")
    let_settle()
    with watch.timing("HTTP: send"):
        rig.post(f"/teams/{TEAM}/inbox/send", to="outsider", body="How is it going?")
    let_settle()
    with watch.timing("HTTP: complete"):
        rig.post(f"{TASKS}/{task}/complete", agent="outsider", result="Done")


def _by_tool(rig: Rig, watch: Stopwatch) -> None:
    with watch.timing("MCP: create"):
        task = rig.tool("create_tasks", team=TEAM, tasks=[{"title": "Measured"}])["tasks"][0]["id"]
    let_settle()
    with watch.timing("MCP: claim"):
        rig.tool("claim", team=TEAM, id=task, agent="outsider")
    let_settle()
    with watch.timing("MCP: send"):
        rig.tool("send_message", team=TEAM, to="outsider", body="How is it going?")
    let_settle()
    with watch.timing("MCP: complete"):
        rig.tool("complete", team=TEAM, id=task, agent="outsider", result="Done")


def _dispatch(rig: Rig, watch: Stopwatch) -> None:
    began = time.time()
    with watch.timing("`dispatch` until its result is printed"):
        answer = rig.jaw("dispatch", "--team", TEAM, "--agent", CLOCK, "--task", "Tell the time")
    watch.note("`dispatch` until the agent starts", began, float(answer))


def _waiter(rig: Rig, watch: Stopwatch) -> None:
    task = rig.claimed(TEAM)
    waiter = rig.panel.popen("team", "tasks", "wait", TEAM, task)
    let_settle(0.3)
    with watch.timing("Completion until a waiter returns"):
        rig.post(f"{TASKS}/{task}/complete", agent="outsider")
        waiter.communicate()
    assert waiter.returncode == 0


def _dependent(rig: Rig, watch: Stopwatch) -> None:
    watch.note("Completion until the dependent's agent starts", *release_a_dependant(rig, TEAM))


def release_a_dependant(rig: Rig, team: str) -> tuple[float, float]:
    """When the task that it waited for was completed, and when its agent started."""
    first = rig.claimed(team)
    second = rig.create(team, agent=CLOCK, depends_on=[first])
    let_settle()
    began = time.time()
    rig.post(f"/teams/{team}/tasks/{first}/complete", agent="outsider")
    return began, float(rig.finished(team, second)["result"])


def _push(rig: Rig, watch: Stopwatch) -> None:
    task = rig.create(TEAM)
    with open_socket(rig.panel, rig.browser) as socket:
        subscribe(socket, *(f"team.{number}" for number in (1, 2)))  # `scratch` may have the first id
        let_settle()
        with watch.timing("Task change until the socket has it"):
            rig.post(f"{TASKS}/{task}/cancel")
            next_message(socket, lambda message: message.get("id") == task)
