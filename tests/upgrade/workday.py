"""A panel in the middle of its work, with a task in every place where an upgrade can find one.

Only what users of the oldest release could do belongs here. A task is held by a script that awaits the signal `go`.
"""

from tests.support.crew import FOLLOWING, PASSING, Crew
from tests.support.repos import make_repo
from tests.support.waiting import wait_for

REVIEWER = ("--role", "reviewer")


class Workday:
    """`places` names the tasks, and `expected` holds each team's files on main once all its work is merged."""

    def __init__(self, panel, folder):
        self.panel, self.folder = panel, folder
        self.crews, self.places, self.expected = {}, {}, {}
        self._history()
        self._linked()
        self._plans()
        self._gates()
        self._queue()
        self._goal()
        self._running()

    def task(self, place):
        crew, task_id = self.places[place]
        return crew.task(task_id)

    def _crew(self, name, files, **settings):
        crew = self.crews[name] = Crew(self.panel, make_repo(self.folder / name), name, **settings)
        self.expected[name] = sorted(["README.md", *files.split()])
        return crew

    def _reach(self, place, crew, task_id, **fields):
        crew.until(task_id, **fields)
        self.places[place] = crew, task_id
        return task_id

    def _history(self):
        crew = self._crew("history", "merged follow-up forced unmerged answer later", check="test ! -e forced-out")
        crew.seat("hana")
        first = self._reach("merged", crew, crew.add("echo 1 > merged", title="한글 <b>제목</b>"), status="done")
        crew.team("merge")
        follow_up = crew.team("tasks reply", first, "One more thing.\nDO: echo 2 > follow-up")
        self._reach("follow-up", crew, follow_up["id"], status="done")
        mistake = self._reach("reverted", crew, crew.add("echo oops > mistake"), status="done")
        self._reach("revert", crew, crew.team("tasks revert", mistake)["id"], status="done")
        forced = crew.add("echo half > forced; signal half; await never")
        crew.heard("half")
        crew.team("tasks update", forced, "--status", "done", "--result", "Good enough")
        self._reach("forced", crew, forced, status="done", verdict="unverified")
        self._reach("unmerged", crew, crew.add("echo 3 > unmerged", "--dod", "It is there"), status="done")
        self._reach("failed", crew, crew.add("date +%N > forced-out"), status="failed")
        asks = crew.add("if told blue; then echo blue > answer; else echo TASK_BLOCKED: Which colour?; fi")
        self._reach("question", crew, asks, status="blocked")
        self._reach("backlog", crew, crew.add("echo 4 > later", "--backlog"), status="backlog")
        crew.team("spawn", "visitor", "--backend", "external")
        crew.team("inbox send", "visitor", "Unread by a member")
        crew.team("inbox send", "user", "Unread by the owner")

    def _linked(self):
        """A release made a new task of each correction. The merge of these waits for the user's own edit."""
        crew = self._crew("linked", "text")
        crew.seat("lena", FOLLOWING)
        task_id = self._reach("corrected", crew, crew.add("echo 1 > text", title="Add the text"), status="done")
        for number in (2, 3):
            task_id = crew.team("tasks reply", task_id, f"ok and {number} too pls\nDO: echo {number} >> text")["id"]
            self._reach(f"correction {number}", crew, task_id, status="done")
        (crew.repo / "text").write_text("mine")
        crew.refusal("merge")

    def _plans(self):
        crew = self._crew("plans", "approved audited", plan_gate=True)
        crew.seat("paula")
        crew.seat("piet", f"told Audited && {{ signal audit; await go; }}; {PASSING}", *REVIEWER)
        script = 'if [ "$JAW_PHASE" = plan ]; then echo My plan; else echo x > {}; fi'
        self._reach("plan approval", crew, crew.add(script.format("approved")), reason="approval")
        audited = crew.add(script.format("audited"), title="Audited")
        crew.heard("audit")
        self._reach("plan audit", crew, audited, stage="audit")

    def _gates(self):
        crew = self._crew("gates", "at-approval at-v2 at-v1 at-checks", approval=True)
        crew.team("edit", "--check", _check_that_waits(crew, "test -e at-checks"))
        crew.seat("gus")
        for name, gate in (("greta", "v1"), ("gil", "v2")):
            script = f"test -e at-{gate} && {{ signal {gate}; await go; }}; {PASSING}"
            crew.seat(name, script, *REVIEWER, "--gate", gate)
        self._reach("approval", crew, crew.add("echo x > at-approval"), reason="approval")
        for gate in ("v2", "v1", "checks"):
            task_id = crew.add(f"echo x > at-{gate}")
            crew.heard(gate)
            self._reach(gate, crew, task_id, stage=gate)

    def _queue(self):
        crew = self._crew("queue", "first second third", approval=True)
        crew.team("edit", "--check", _check_that_waits(crew, "test -e first -a -e second"))
        crew.seat("quinn")
        first, second, third = (crew.add(f"echo x > {name}") for name in ("first", "second", "third"))
        for task_id in (first, second, third):
            crew.until(task_id, reason="approval")
        crew.team("tasks approve", first)
        crew.until(first, status="done")
        crew.team("tasks approve", second)
        crew.heard("checks")
        self._reach("merged-tree check", crew, second, stage="merge_check")
        crew.team("tasks approve", third)
        self._reach("merge queue", crew, third, stage="merge")

    def _goal(self):
        crew = self._crew("goal", "a b c")
        crew.seat("gwen")
        create = "jaw team tasks create goal"
        crew.seat(
            "leader",
            f"""if first_time; then
                {create} A --desc 'DO: echo a > a'
                {create} B --desc 'DO: signal b; await go; echo b > b'
                {create} C --desc 'DO: cat a b > c' --depends-on $((JAW_TASK_ID + 2))
            else cat c; fi""",
        )
        goal = self.panel.json("dispatch", "--team", "goal", "--agent", "leader", "--task", "Spell", "--no-wait")["id"]
        crew.heard("b")
        self._reach("goal", crew, goal, reason="subtasks")
        self._reach("finished subtask", crew, goal + 1, status="done")
        self._reach("running subtask", crew, goal + 2, status="in_progress")

    def _running(self):
        crew = self._crew("running", "across meanwhile")
        crew.seat("rita")
        crew.seat("ravi")
        across = crew.add(
            "echo before > across; echo line-1; signal up; await go; "
            "jaw team inbox send running user 'From an old run' && echo after >> across; echo line-2"
        )
        crew.heard("up")
        run_id = crew.task(across)["runs"][-1]
        wait_for(lambda: "line-1" in self.panel.api("GET", f"/api/runs/{run_id}/events").text)
        self._reach("running", crew, across, status="in_progress")
        meanwhile = crew.add("signal waiting; await down; echo x > meanwhile; signal ended")
        crew.heard("waiting")
        self._reach("ends while down", crew, meanwhile, status="in_progress")


def _check_that_waits(crew, condition):
    return f"if {condition}; then touch {crew.signals}/checks; until [ -e {crew.signals}/go ]; do sleep 0.1; done; fi"
