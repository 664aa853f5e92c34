"""Every other page, command and tool, on small and large data. The slowest comes first."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from benchmarks import talker
from benchmarks.figures import Figure, Stopwatch
from benchmarks.rig import CLOCK, MB, Rig, mixed_board, running_panel
from tests.support.previews import SERVE_FILES

TEAM = "sweep"
ROUNDS = 3
PANEL_PAGES = """/ /sidebar/ /welcome/ /new-team/ /needs-you/ /usage/ /runtimes/ /runtimes/examination/ /workers/
    /staff/Clock/ /roster/new/ /roster/edit/Clock/ /roster/prompt/Clock/ /runs/{run}/ /runs/{run}/pages/
    /runs/{run}/prompt/ /runs/{run}/log/ /admin/ /admin/tasks_app/task/ /admin/tasks_app/task/{task}/change/
    /admin/tasks_app/team/ /admin/tasks_app/message/ /admin/employees/run/ /api/openapi.json"""
TEAM_PAGES = """columns/ columns/?q=retry+9 columns/?done=4000 status/ settings/ settings/audit/ inbox/
    inbox/?with=outsider graph/ monitor/ tasks/new/ tasks/{task}/ tasks/{task}/pane/ tasks/{task}/edit/
    tasks/{task}/changes/ tasks/{task}/changes/diff/?path=made/1 tasks/{task}/receipt/ tasks/{task}/files/
    columns/ids/?status=pending tasks/import/ schedules/ schedules/new/
    schedules/preview/?cron=0+9+*+*+1-5&timezone=Asia/Seoul settings/members/Clock/replace/"""
READING_COMMANDS = """--help, employee list, employee show Clock, employee prompt Clock, runtime list, template list,
    template show three-tier, team list, team status {team}, team audit {team}, team board show {team},
    team board overview, team tasks get {team} {task}, team tasks diff {team} {task}, team tasks receipt {team} {task},
    team tasks list {team} --status blocked, team tasks list {team} --json, team tasks export {team},
    team tasks wait {team} {task}, team inbox peek {team} --agent outsider, run list, run show {run}, run logs {run},
    run logs {run} --raw, open --json, mcp, skill show, team schedule list {team}, team pr list {team}"""


@dataclass(frozen=True)
class Size:
    tasks: int
    members: int
    messages: int
    runs: int
    events: int  # in one run
    files: int  # in the repository, and changed by one task
    schedules: int
    attached_bytes: int


SMALL, LARGE = Size(100, 3, 10, 3, 30, 10, 1, 1000), Size(10_000, 100, 2000, 100, 10_000, 1000, 95, 20 * MB)


def measure() -> Iterator[Figure]:
    small = {figure.name: figure.value for figure in _measure(SMALL)}
    for figure in sorted(_measure(LARGE), key=lambda figure: -figure.value):
        yield replace(figure, on_small_data=small[figure.name])


def _measure(size: Size) -> list[Figure]:
    with running_panel() as rig:
        sweep = Sweep(rig, size)
        for number in range(ROUNDS):
            sweep.pages()
            sweep.commands(number)
            sweep.tools(number)
            sweep.incoming_work(number)
            sweep.hands_on()
        return sweep.watch.medians()


class Sweep:
    def __init__(self, rig: Rig, size: Size) -> None:
        self.rig, self.size, self.watch = rig, size, Stopwatch()
        talker.install(rig, events=size.events)
        rig.make_team(TEAM, "--max-members", 200, "--preview", SERVE_FILES, files=size.files)
        rig.import_tasks(TEAM, mixed_board(size.tasks))
        rig.hire_clock()
        rig.hire("Writer", f'mkdir -p made; for n in $(seq {size.files}); do echo "$JAW_TASK_ID" > made/$n; done')
        rig.hire("Scribe", 'date > "note-$JAW_TASK_ID"')
        for name in ("outsider", *(f"member-{number}" for number in range(size.members))):
            rig.post(f"/teams/{TEAM}/members", name=name, backend="external")
        for number in range(size.messages):
            rig.post(f"/teams/{TEAM}/inbox/send", to="outsider", body=f"Please look at part {number}.")
        for number in range(size.schedules):
            rig.post(f"/teams/{TEAM}/schedules", cron=f"{number % 60} 3 29 2 *", timezone="UTC", task="Tidy up")
        for _ in range(size.runs):
            self._done_by(CLOCK)
        run = self._done_by(talker.NAME)["runs"][0]
        self.names = {"team": TEAM, "run": run, "task": self._done_by("Writer")["id"]}

    def pages(self) -> None:
        self.rig.jaw("search", "upload")  # else the board's search may pay for indexing the last import
        for path in (*PANEL_PAGES.split(), *(f"/teams/{{team}}/{path}" for path in TEAM_PAGES.split())):
            with self.watch.timing(f"Page `{path}`"):
                self.rig.page(path.format(**self.names))

    def commands(self, number: int) -> None:
        for line in READING_COMMANDS.split(","):
            self._jaw(line.strip())
        name, task = f"new-{number}", self.rig.create(TEAM)
        for line in (
            "employee add {name} --command true",
            "employee edit {name} --role Tester",
            "team spawn {team} {name} --backend external",
            "team workspace setup {team} {name}",
            "team workspace checkpoint {team} --agent {name}",
            "team remove {team} {name}",
            "employee remove {name}",
            "employee reset",
            "team edit {team} --desc {name}",
            "team pause {team}",
            "team lifecycle shutdown {team}",
            "team resume {team}",
            "team tasks update {team} {new} --priority 5",
            "team tasks reply {team} {new} Thanks",
            "team tasks cancel {team} {new}",
            "team tasks retry {team} {new}",
            "team inbox broadcast {team} Hello",
            "team inbox receive {team} --agent member-0",
            "team init {name} --no-repo",
            "team lifecycle destroy {name}",
        ):
            self._jaw(line, name=name, new=task)
        done = self._done_by("Scribe")["id"]
        self._jaw("team deliver {team} {done}", done=done)
        self._jaw("team merge {team} {done}", done=done)
        revert = json.loads(self._jaw("team tasks revert {team} {done} --json", done=done))
        self.rig.finished(TEAM, revert["id"])
        self._jaw("team merge {team}")

    def tools(self, number: int) -> None:
        task = self.rig.create(TEAM)
        self._tool("list_teams")
        self._tool("list_employees")
        self._tool("create_team", name=f"made-{number}")
        self._tool("list_members", team=TEAM)
        self._tool("get_task", team=TEAM, id=self.names["task"])
        self._tool("read_inbox", team=TEAM, agent="member-1")
        self._tool("dispatch", team=TEAM, agent=CLOCK, task="Tell the time")
        self._tool("wait", team=TEAM, timeout=0)
        self.rig.post(f"/teams/{TEAM}/pause")  # or the new worker would start on the board
        self._tool("spawn", team=TEAM, name=f"worker-{number}", employee=CLOCK)
        self.rig.jaw("team", "remove", TEAM, f"worker-{number}")
        self.rig.post(f"/teams/{TEAM}/resume")
        self._tool("reply", team=TEAM, id=task, text="Thanks")
        self._tool("cancel", team=TEAM, id=task)
        self._tool("retry", team=TEAM, id=task)

    def incoming_work(self, number: int) -> None:
        rows = (f"NEW-{number}-{row},Fix part {row},High\n" for row in range(self.size.tasks // 10))
        (sheet := self.rig.panel.root / "backlog.csv").write_text("Issue ID,Title,Priority\n" + "".join(rows))
        self._tool("import_tasks", team=TEAM, content=sheet.read_text(), dry_run=True)
        self._jaw("team tasks import {team} {sheet}", sheet=sheet)
        self._jaw("team tasks bulk {team} assign --status backlog --agent outsider")
        self._tool("change_tasks", team=TEAM, action="assign", status="backlog", agent="")
        self._tool("list_schedules", team=TEAM)
        add = "team schedule add {team} --cron @yearly --task Work --agent Clock --json"
        schedule = json.loads(self._jaw(add))["id"]
        for verb in ("show", "pause", "run", "remove"):
            self._jaw(f"team schedule {verb} {{team}} {{schedule}}", schedule=schedule)

    def hands_on(self) -> None:
        (file := self.rig.panel.root / "attached.bin").write_bytes(os.urandom(self.size.attached_bytes))
        order = "dispatch --team {team} --agent Scribe --also Writer --task Work --attach {file} --no-wait --json"
        contest = json.loads(self._jaw(order, file=file))["id"]
        self.rig.get(f"/teams/{TEAM}/tasks/{contest}/wait")
        with self.watch.timing("Page of a contest"):
            self.rig.page(f"/teams/{TEAM}/tasks/{contest}/")
        self._jaw("team tasks pick {team} {contest} --agent Scribe", contest=contest)
        self.rig.finished(TEAM, contest)
        for line in (
            "team tasks download {team} {contest} saved-{contest}",
            "team tasks preview {team} {contest}",
            "team tasks preview {team} {contest} --stop",
            "team tasks open {team} {contest}",
            "team tasks hand-back {team} {contest}",
        ):
            self._jaw(line, contest=contest)
        self._jaw("team replace {team} Writer --model model-{contest}", contest=contest)

    def _jaw(self, line: str, **names: object) -> str:
        with self.watch.timing(f"`jaw {line}`"):
            return self.rig.jaw(*line.format(**self.names, **names).split())

    def _tool(self, tool: str, /, **arguments: object) -> None:
        with self.watch.timing(f"Tool `{tool}`"):
            self.rig.tool(tool, **arguments)

    def _done_by(self, agent: str) -> Any:
        return self.rig.finished(TEAM, self.rig.post("/dispatch", team=TEAM, agent=agent, task="Work")["task"]["id"])
