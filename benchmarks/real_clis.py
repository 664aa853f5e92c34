"""The pinned agent CLIs against the mock model: how soon a reply is heard, and what the panel adds to a turn."""

import queue
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.figures import Figure, Stopwatch, summary
from benchmarks.rig import Rig, let_settle, running_panel
from tests.support.agent_clis import MOCK_MODELS, RUNTIMES, pinned_bin
from tests.support.mock_model import MockModel
from tests.support.mock_script import Conversation

TEAM = "real"
MODELS = MOCK_MODELS | {"codex": "gpt-5.5", "gemini": "gemini-3-flash-preview"}
REPLIES, TURNS = 5, 15
STEP_SECONDS = 1
CORRECTION = "Make it blue."
DONE = "MOCK_SAY: TASK_DONE: done"
ONE_STEP = f"MOCK_RUN: true\n{DONE}"
BY_HAND = {
    "claude": "claude -p --output-format=stream-json --verbose --allowedTools=Bash",
    "codex": f"codex exec --json --sandbox=danger-full-access --model={MODELS['codex']} -",
}


def measure() -> Iterator[Figure]:
    if not pinned_bin():
        raise RuntimeError("The pinned agent CLIs are not installed. `scripts/test --full` installs them.")
    yield from map(reply_to_model, RUNTIMES)
    for runtime in BY_HAND:
        yield from added_to_a_turn(runtime)


def reply_to_model(runtime: str) -> Figure:
    """Each reply is sent as a step begins, so the whole step is in the figure."""
    began, heard = queue.Queue[float](), queue.Queue[float]()

    def script(conversation: Conversation) -> str:
        if any(CORRECTION in text for _, text in conversation.turns):
            heard.put(time.time())
            return DONE
        if not conversation.results:
            began.put(time.time())
        return f"MOCK_RUN: sleep {STEP_SECONDS}\n" * 30 + DONE

    watch = Stopwatch()
    with MockModel(script=script) as model, _team_on(runtime, model) as (rig, _):
        for _sample in range(1 + REPLIES):
            created, task = time.time(), rig.create(TEAM)
            watch.note("start-up", created, began.get(timeout=100))
            time.sleep(0.1)
            sent = time.time()
            rig.post(f"/teams/{TEAM}/tasks/{task}/reply", text=CORRECTION)
            watch.note("reply", sent, heard.get(timeout=100))
            rig.finished(TEAM, task)
    start_up = statistics.median(watch.samples["start-up"][1:])
    return summary(f"A reply reaches the model: {runtime}", watch.samples["reply"][1:], max(3000, start_up + 2000))


def added_to_a_turn(runtime: str) -> Iterator[Figure]:
    watch = Stopwatch()
    with MockModel(script=lambda _: ONE_STEP) as model, _team_on(runtime, model) as (rig, repo):
        env = {name: value for name, value in rig.panel.env.items() if not name.startswith("JAW_")}
        for _sample in range(1 + TURNS):
            with watch.timing("by hand"):
                command = BY_HAND[runtime].split()
                subprocess.run(command, input=b"Go.", cwd=repo, env=env, capture_output=True, check=True)
            with watch.timing("over HTTP"):
                rig.finished(TEAM, rig.create(TEAM))
            let_settle()
            with watch.timing("by `jaw dispatch`"):
                rig.jaw("dispatch", "--team", TEAM, "--agent", "ada", "--task", "Go.")
            let_settle()
    alone = watch.samples.pop("by hand")[1:]
    yield summary(f"A one-step turn of {runtime}, without the panel", alone)
    for way, samples in watch.samples.items():
        added = [ours - own for ours, own in zip(samples[1:], alone, strict=True)]
        yield summary(f"Added to it, {way}", added, target=150)


@contextmanager
def _team_on(runtime: str, model: MockModel) -> Iterator[tuple[Rig, Path]]:
    # Whatever else a CLI would fetch goes to the mock too, which refuses it.
    with running_panel([runtime], model.url, HTTPS_PROXY=model.url, NO_PROXY="127.0.0.1") as rig:
        repo = rig.make_team(TEAM)
        rig.jaw("team", "spawn", TEAM, "ada", "--runtime", runtime, "--model", MODELS.get(runtime, "default"))
        yield rig, repo
