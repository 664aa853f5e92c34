"""A board with dependencies, gates and messages, worked off while the panel, keepers and agents are killed.

The seed fixes the board, the messages and the order of kills. Where each kill lands is up to the machine.
"""

import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import psutil

from benchmarks.figures import Figure
from benchmarks.rig import Rig, running_panel
from tests.support.crew import Crew
from tests.support.panel import Panel
from tests.support.repos import git, make_repo
from tests.support.waiting import wait_for

TEAM = "chaos"
WORKERS = [f"worker-{number}" for number in range(4)]
VICTIMS = ("panel", "keeper", "agent", "keeper", "agent")
LETTER = re.compile(r"(?m)^letter-\d+")  # a later prompt may quote one as history
STALL_SECONDS = 90
# It refuses to start before its dependencies have landed. It writes in two steps, and the check and the reviewer
# fail what a kill has left half done. One task in ten is also sent back once by the reviewer.
WORKER = """
[ "$JAW_PURPOSE" = work ] || exit 0
for needed in $(sed -n 's/^NEEDS: //p' "$PROMPT"); do [ -e "part-$needed" ] || exit 1; done
part=part-$(sed -n 's/^PART: //p' "$PROMPT")
echo half > "$part"; sleep 0.1; echo whole > "$part"
"""
CHECK = "sleep 0.02; ! grep -rqx half --include='part-*' ."
REVIEWER = """
sleep 0.05
if [ $((JAW_TASK_ID % 10)) = 0 ] && first_time; then echo "Look again."; echo "VERDICT: FAIL"; exit; fi
echo "VERDICT: PASS"
"""


@dataclass(frozen=True)
class Outcome:
    kills: Counter[str]
    runs: Counter[str]  # by status
    messages: int
    faults: dict[str, list[object]]  # for each promise, what broke it


class Chaos:
    victims: tuple[str, ...] = VICTIMS

    def __init__(self, rig: Rig, *, tasks: int, kills: int, seed: int) -> None:
        self.rig, self.size, self.wanted_kills = rig, tasks, kills
        self.random = random.Random(seed)
        self.kills: Counter[str] = Counter()
        self.letters: list[str] = []
        self.crew = self._make_crew()
        for name in WORKERS:
            self.crew.seat(name, WORKER)
        self.crew.seat("judge", REVIEWER, "--role", "reviewer")

    def run(self) -> Outcome:
        self.rig.import_tasks(TEAM, [self._task(number) for number in range(self.size)])
        victims = [self.victims[number % len(self.victims)] for number in range(self.wanted_kills)]
        self.random.shuffle(victims)
        for number, victim in enumerate(victims):
            # Kills keep pace with the work, so that they spread over it on a machine of any speed.
            self._wait_until_done(int(0.8 * self.size * number / len(victims)))
            self._send_letter()
            time.sleep(self.random.uniform(0, 0.2))
            self._kill(victim)
        self._wait_until_done(self.size)
        with suppress(AssertionError):  # what is then still unread or running is reported below
            wait_for(self._is_quiet, 30)
        runs = self.crew.runs()
        statuses = Counter(run["status"] for run in runs)
        finished = [run["id"] for run in runs if run["status"] == "finished" and run["agent"] in WORKERS]
        return Outcome(self.kills, statuses, len(self.letters), self._faults(finished))

    @property
    def panels(self) -> list[Panel]:
        return [self.rig.panel]

    def _make_crew(self) -> Crew:
        return Crew(self.rig.panel, make_repo(self.rig.panel.root / "project"), TEAM, check=CHECK)

    def _task(self, number: int) -> dict[str, object]:
        earlier = range(max(0, number - 30), number)
        needs = self.random.sample(earlier, min(len(earlier), self.random.choice((0, 0, 1, 2))))
        description = f"PART: {number}\nNEEDS: {' '.join(map(str, needs))}"
        return {"id": number, "title": f"Write part {number}", "description": description, "depends_on": needs}

    def _send_letter(self) -> None:
        self.letters.append(letter := f"letter-{len(self.letters)}")
        self.rig.post(f"/teams/{TEAM}/inbox/send", to=self.random.choice(WORKERS), body=letter)

    def _kill(self, victim: str) -> None:
        if victim not in ("keeper", "agent"):
            self._kill_and_restart(victim)
        elif not self._kill_one_of_a_run(victim):
            return
        self.kills[victim] += 1

    def _kill_and_restart(self, victim: str) -> None:
        self.rig.panel.restart()

    def _kill_one_of_a_run(self, victim: str) -> bool:
        """Only among the present panel's own children and theirs. Checks count as agents."""
        pick, deadline = self.random.random(), time.time() + 10
        while time.time() < deadline:
            with suppress(psutil.Error):
                children = (child for panel in self.panels for child in Rig(panel).process.children())
                keepers = [child for child in children if "keeper" in " ".join(child.cmdline())]
                found = keepers if victim == "keeper" else [agent for each in keepers for agent in each.children()]
                if found:
                    found[int(pick * len(found))].kill()
                    return True
            time.sleep(0.02)
        return False

    def _wait_until_done(self, count: int) -> None:
        """Gives up when the board has stood still for long, or a task has failed."""
        best, moved_at = -1, time.time()
        while time.time() - moved_at < STALL_SECONDS:
            counts = self.rig.get(f"/teams/{TEAM}")["tasks"]
            if counts["done"] >= count or counts["failed"]:
                return
            if counts["done"] > best:
                best, moved_at = counts["done"], time.time()
            time.sleep(0.1)
        raise RuntimeError(f"The board stands still: {self._unfinished()[:10]}")

    def _is_quiet(self) -> bool:
        unread = any(self.rig.get(f"/teams/{TEAM}/inbox?agent={name}") for name in WORKERS)
        idle = all(member["state"] == "idle" for member in self.rig.get(f"/teams/{TEAM}")["members"])
        return idle and not unread and not self._strays()

    def _strays(self) -> list[object]:
        return [process for panel in self.panels for process in panel.offspring() if process != Rig(panel).process]

    def _unfinished(self) -> list[object]:
        tasks = self.rig.get(f"/teams/{TEAM}/tasks")
        return [(task["id"], task["status"], task["detail"]) for task in tasks if task["status"] != "done"]

    def _faults(self, finished_runs: list[int]) -> dict[str, list[object]]:
        repo, integration = self.crew.repo, self.crew.integration
        parts = [f"part-{number}" for number in range(self.size)]
        landed = Counter(git(repo, "log", "--format=", "--name-only", f"main..{integration}").split())
        halves = git(repo, "grep", "-l", "half", integration, check=False).split()
        # A message whose run was killed is given to the next run, so only the runs that finished count.
        heard = Counter(letter for run in finished_runs for letter in LETTER.findall(self.crew.prompt(run)))
        logs = "".join(panel.log for panel in self.panels)
        return {
            "Tasks not done": self._unfinished(),
            "Changes not on the integration branch exactly once": [part for part in parts if landed[part] != 1],
            "Changes that landed half written": halves,
            "Messages lost or doubled": [(letter, heard[letter]) for letter in self.letters if heard[letter] != 1],
            "Processes left": self._strays(),
            "Tracebacks in the panel's log": [*logs.split("Traceback (most recent call last)")[1:]],
        }


def run(*, tasks: int, kills: int, seed: int) -> Outcome:
    with running_panel() as rig:
        return Chaos(rig, tasks=tasks, kills=kills, seed=seed).run()


def measure(seed: int = 1) -> Iterator[Figure]:
    return figures_of(run(tasks=500, kills=125, seed=seed))


def figures_of(outcome: Outcome) -> Iterator[Figure]:
    yield from (Figure(f"Kills: {victim}", count, "") for victim, count in sorted(outcome.kills.items()))
    yield from (Figure(f"Runs: {status}", count, "") for status, count in sorted(outcome.runs.items()))
    yield Figure("Messages sent", outcome.messages, "")
    for promise, faults in outcome.faults.items():
        yield Figure(f"{promise}: {faults[:3]}" if faults else promise, len(faults), "", target=0)
