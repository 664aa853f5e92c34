"""Leaders, subtasks and the org chart."""

from tests.support.crew import OBEDIENT, PASSING, Crew, gates_of

CREATE = (
    'create() { title=$1; script=$2; shift 2; jaw team tasks create crew "$title" --desc "DO: $script" "$@" >&2; }\n'
)


def lead(crew, script):
    """Seat a leader and give it a goal, whose id is returned."""
    crew.seat("leader", CREATE + script)
    order = ("--team", crew.name, "--agent", "leader", "--task", "Reach the goal.", "--no-wait")
    return crew.panel.json("dispatch", *order)["id"]


def test_a_leader_splits_a_goal_sleeps_and_is_resumed_with_its_reports_work(crew):
    crew.seat("ann")
    crew.seat("bo")
    goal = lead(
        crew,
        """
        if first_time; then
            echo scaffold > base
            create A 'await go; cat base > a; echo made a'; create B 'await go; echo b > b'
            create C 'cat a b > c' --depends-on 2,3
        else told 'made a' && cat c; fi
        """,
    )
    crew.until(goal, reason="subtasks")
    assert crew.files() == ["README.md"]
    crew.signal("go")

    goal = crew.settled(goal)
    assert (goal["kind"], goal["status"], goal["result"]) == ("goal", "done", "scaffold\nb")
    assert len(crew.runs("leader")) == 2
    assert crew.files() == ["README.md", "a", "b", "base", "c"]
    assert "### Subtasks" in goal["receipt"]


def test_a_leader_that_waits_in_its_run_takes_no_slot_and_sees_the_result(make_panel, repo):
    crew = Crew(make_panel(env={"JAW_MAX_RUNS": 1}), repo)
    crew.seat("ann")
    goal = lead(crew, "jaw dispatch --agent ann --task 'DO: echo from ann > a' >&2 && cat a")
    assert crew.settled(goal)["result"] == "from ann"
    assert len(crew.runs("leader")) == 1


def test_a_reports_question_goes_to_its_leader_and_a_failure_does_too(crew):
    crew.seat("ann")
    goal = lead(
        crew,
        """
        if first_time; then
            create Asks 'if told blue; then echo blue > colour; else echo TASK_BLOCKED: Which colour?; fi'
            create Fails 'first_time || exit 0; exit 1' --depends-on 2
        elif first_time answered; then told 'Which colour?' && jaw team tasks reply crew 2 blue >&2
        elif first_time retried; then told 'is failed' && jaw team tasks retry crew 3 >&2
        fi
        """,
    )
    assert crew.wait()
    assert (crew.task(goal)["status"], crew.read("colour")) == ("done", "blue")


def test_a_question_that_the_leader_leaves_unanswered_goes_to_the_owner(crew):
    crew.seat("ann")
    goal = lead(crew, "first_time && create Asks 'told blue || echo TASK_BLOCKED: Which colour?'; true")

    assert not crew.wait()
    assert (crew.task(goal)["reason"], crew.task(2)["needs_owner"]) == ("subtasks", True)
    crew.team("tasks reply", 2, "blue")
    assert crew.wait()


def test_a_leader_hears_of_a_subtask_that_nobody_can_take(crew):
    crew.hire("helper")
    goal = lead(
        crew,
        "if first_time; then create A 'echo a > a'; elif first_time hired; then "
        "told 'cannot start' && jaw team spawn crew helper >&2; fi",
    )
    assert crew.settled(goal)["status"] == "done"
    assert crew.read("a") == "a"


def test_cancelling_a_goal_cancels_and_stops_its_subtasks(crew):
    crew.seat("ann")
    goal = lead(crew, "create A 'signal up; await never'; create B true --depends-on 2")
    crew.heard("up")
    crew.until(goal, reason="subtasks")

    crew.team("tasks cancel", goal)

    crew.wait()
    assert {task["status"] for task in crew.team("tasks list")} == {"cancelled"}
    assert crew.runs("ann")[0]["status"] == "stopped"


def test_a_goal_that_fails_v2_leaves_nothing_on_the_integration_branch(make_crew):
    crew = make_crew(max_rounds=2)
    crew.seat("ann")
    crew.seat("vera", PASSING, "--role", "reviewer")
    crew.seat("final", "echo Not as asked.; echo VERDICT: FAIL", "--gate", "v2")

    goal = crew.settled(lead(crew, "first_time && create A 'echo a > a'; true"))

    assert (goal["reason"], crew.files()) == ("too_many_rounds", ["README.md"])
    assert gates_of(crew.task(2)) == [("v1", "pass"), ("merge", "pass")]
    assert gates_of(goal) == [("v1", "pass"), ("v2", "fail")] * 2
    assert "+a" in crew.prompts("final")[0]


def test_three_tiers_delegate_along_the_org_chart(make_crew):
    crew = make_crew(max_depth=2)
    crew.team("pause")
    goal = lead(
        crew,
        """
        first_time || exit 0
        jaw team tasks create crew Skips --agent ann 2> "$SIGNALS/skipped"
        create Squad 'first_time && jaw team tasks create crew Deep --desc "DO: echo deep > deep"; cat deep 2>&1; true'
        """,
    )
    crew.seat("squad", OBEDIENT, "--role", "leader")
    crew.seat("ann", OBEDIENT, "--reports-to", "squad")
    crew.team("resume")

    assert crew.wait()
    assert [(task["agent"], task["parent"]) for task in crew.team("tasks list")] == [
        ("leader", None),
        ("squad", goal),
        ("ann", 2),
    ]
    assert (crew.task(2)["result"], crew.read("deep")) == ("deep", "deep")
    assert "does not report to you" in (crew.signals / "skipped").read_text()


def test_questions_and_answers_between_agents_stop_at_the_cap(crew):
    crew.seat("ann", "echo TASK_BLOCKED: Which one?")
    lead(crew, "if first_time; then create A true; else jaw team tasks reply crew 2 'You choose' >&2; fi; true")
    assert not crew.wait()
    assert (crew.task(2)["needs_owner"], len(crew.runs("ann"))) == (True, 22)
    assert any("woken each other 20 times" in message["body"] for message in crew.team("inbox peek"))


def test_a_leader_cannot_restart_what_the_owner_stopped(crew, panel):
    crew.seat("ann")
    lead(crew, "if first_time; then create A 'signal up; await never'; else jaw team tasks retry crew 2 2>&1; fi; true")
    crew.heard("up")
    crew.until(1, reason="subtasks")

    panel.jaw("run", "stop", crew.runs("ann")[0]["id"])

    assert "user set #2 aside" in crew.settled(1)["result"]
    assert len(crew.runs("ann")) == 1


def test_retrying_a_goal_brings_back_the_subtasks_that_ended_with_it(crew):
    crew.seat("ann")
    goal = lead(
        crew, "first_time && { create A 'await go; echo a > a'; create B 'cp a b' --depends-on 2; exit 3; }; true"
    )
    assert not crew.wait()

    crew.signal("go")
    crew.team("tasks retry", goal)

    assert crew.wait()
    assert crew.read("b") == "a"


def test_a_sleeping_leader_is_woken_when_its_only_worker_is_removed(crew):
    crew.seat("ann")
    goal = lead(
        crew, "if first_time; then create A 'signal up; await never'; else told 'cannot start' && signal woken; fi"
    )
    crew.heard("up")
    crew.until(goal, reason="subtasks")
    crew.team("remove", "ann")
    crew.heard("woken")
    assert len(crew.runs("leader")) == 2


def test_a_squad_leader_that_waits_in_its_run_sees_its_reports_work(make_crew):
    crew = make_crew(max_depth=2)
    crew.team("pause")
    lead(crew, "first_time && create Squad true; true")
    crew.seat(
        "squad", "echo own > own; jaw dispatch --agent ann --task 'DO: echo a > a' >&2; cat own a", "--role", "leader"
    )
    crew.seat("ann", OBEDIENT, "--reports-to", "squad")
    crew.team("resume")
    assert crew.wait()
    assert (crew.task(2)["result"], crew.files()) == ("own\na", ["README.md", "a", "own"])


def test_a_subtask_sees_a_dependency_outside_its_goal_even_through_a_conflict(crew):
    resolve = 'grep -qs "^<<<<<<<" f && echo both > f'
    crew.seat("ann", f"{resolve}; {OBEDIENT}")
    crew.add("await go; echo outside | tee f > needed")
    lead(crew, f"{resolve}; first_time && {{ echo goal > f; create A 'cat needed' --depends-on 1; signal go; }}; true")
    assert crew.wait()
    assert (crew.task(3)["result"], crew.read("f")) == ("outside", "both")
