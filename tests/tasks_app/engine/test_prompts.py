"""What authors and verifiers are told. Only what depends on git needs a panel."""

import re
import shlex
from contextlib import suppress

import pytest

from employees.models import Employee
from employees.prompts.assembly import render
from jaw_web.access.caller import OWNER, Caller
from jaw_web.cli.main import main
from jaw_web.db import writing
from jaw_web.errors import Refused
from tasks_app.actions import approvals, inbox
from tasks_app.actions.task_reply import reply
from tasks_app.engine import prompts
from tasks_app.engine.task_story import LIST_CHARACTERS, linked_tasks
from tasks_app.engine.verifier_prompt import verifier_prompt
from tasks_app.models import Task, Turn
from tasks_app.state.messages import hand_over, unread, untold
from tasks_app.state.team_queries import get_member
from tasks_app.state.transitions import reload_task
from tasks_app.tools.base import Agent
from tasks_app.tools.leader_tools import ReviewPlan
from tests.support.crew import FOLLOWING, PASSING
from tests.support.repos import commit
from tests.tasks_app.state.desk import Desk


@pytest.fixture
def desk(db):
    desk = Desk()
    desk.hire("lead", role="leader")
    desk.hire("ann", reports_to="lead")
    return desk


def told(turn, *, since=None, runtime="command"):
    """The whole prompt of a turn that needs no git."""
    access = "workspace" if turn.purpose in ("work", "message") else "read-only"
    profile = Employee(runtime=runtime, access=access)
    if turn.purpose in ("audit", "v1", "v2"):
        message, _ = verifier_prompt(turn.purpose, turn.task, turn.member, None, None)
    else:
        news = prompts.News(list(unread(turn.team, turn.member)), list(untold(turn.task_id)), since)
        message = prompts.for_author(turn, turn.member, profile, news, None)
    return render([*prompts.standing(turn, turn.member, profile), *message])


def section(prompt, title):
    return prompt.partition(f"# {title}\n")[2].partition("\n# ")[0]


@writing()
def rewrite(task, **fields):
    Task.objects.filter(pk=task.pk).update(**fields)
    return reload_task(task)


def below(desk, parent, **fields):
    return rewrite(desk.add(**fields), parent=parent, root=parent.root or parent)


def test_a_verifier_gets_the_task_its_plan_and_all_that_was_asked_later(desk):
    desk.hire("vera", role="reviewer")
    task = rewrite(desk.add(description="Paint it", dod="It is dry"), plan="Use a brush", plan_approved=True)
    desk.step(task, answer="TASK_BLOCKED: Which colour?", changes=False)
    reply(OWNER, task, "Blue", path="wall.css", line=3)
    inbox.send(OWNER, desk.team, "ann", "Two coats")
    turn = desk.turn_on(task)
    with writing():
        hand_over(turn, list(unread(turn.team, turn.member)), [])
    desk.end(turn, changes=False)

    prompt = told(desk.turn_on(task))

    assert all(f"> {words}" in prompt for words in ("Paint it", "It is dry", "Use a brush"))
    assert re.search(r"Which colour\?.*wall.css:3.*Blue.*Two coats", section(prompt, "Asked for later"), re.DOTALL)
    assert not re.search("Cover changed behaviour|TASK_DONE|Team tools|git commit", prompt)


def test_a_linked_task_is_told_its_chain_and_a_long_one_keeps_both_ends(desk):
    first = desk.add(description="The first word", dod="It is dry", backlog=True)
    task = rewrite(first, result="My own account")
    for number in range(60):
        task = rewrite(desk.add(description=f"Correction {number}. {'x' * 9000}", backlog=True), follows=task)

    chain = linked_tasks(task, with_results=True).text

    assert re.search("The first word.*It is dry.*My own account.*left out.*Correction 58", chain, re.DOTALL)
    assert len(chain) < LIST_CHARACTERS + 1000
    assert "My own account" not in linked_tasks(task, with_results=False).text


def test_a_stored_follow_up_of_a_rejected_task_is_judged_by_that_tasks_words(desk):
    desk.edit(max_rounds=1)
    desk.hire("vera", role="reviewer")
    failed = desk.step(desk.add(description="Paint it", dod="It is dry"), changes=False)
    desk.step(failed, answer="It is wet.\nVERDICT: FAIL")
    again = desk.step(rewrite(desk.add(description="try again"), follows=failed), changes=False)
    assert all(f"> {words}" in told(desk.turn_on(again)) for words in ("Paint it", "It is dry", "It is wet."))


def test_a_subtasks_author_gets_the_goal_and_the_plans_above_it(desk):
    goal = rewrite(desk.add(description="Build a shop", backlog=True), plan="Cart first", plan_approved=True)
    squad = rewrite(below(desk, goal, description="The cart", backlog=True), plan="Sums first", plan_approved=True)
    prompt = told(desk.turn_on(below(desk, squad, agent="ann")))
    assert re.search("Build a shop.*Cart first.*The cart.*Sums first", prompt, re.DOTALL)


def test_an_auditor_judges_a_plan_and_its_remarks_reach_the_author(desk):
    desk.edit(plan_gate=True)
    desk.hire("vera", role="reviewer")
    task = desk.step(desk.add(agent="lead"), answer="Plan A\nTASK_DONE: A")
    desk.step(task, answer="Too thin.\nVERDICT: FAIL")
    planning = told(desk.turn_on(task))
    desk.step(task, answer="Plan B\nTASK_DONE: B")
    auditing = told(desk.turn_on(task))
    desk.step(task, answer="Mind the cache.\nVERDICT: PASS")
    approvals.approve(OWNER, task)

    assert "create no tasks" in planning
    assert not re.search("may create|tasks create|git commit|Cover changed", planning)
    assert re.search("Plan A.*Too thin.*Plan B", auditing, re.DOTALL)
    assert not re.search("commit|diff\\b", auditing)
    assert "Mind the cache." in section(told(desk.turn_on(task)), "The auditor's remarks on the plan")


def test_a_resumed_leader_sees_what_the_owner_answered_once(desk):
    goal = desk.add(agent="lead")
    first = desk.turn_on(goal)
    part = below(desk, goal, agent="ann")
    desk.end(first, answer="Handed out.")
    desk.step(part, answer="TASK_BLOCKED: Which colour?")
    asked = desk.turn_on(goal)
    assert f'`jaw team tasks reply desk {part.pk} "ANSWER"`. If it is for the owner' in told(asked)
    desk.end(asked, answer="I cannot say.")
    assert reload_task(part).needs_owner
    reply(OWNER, part, "Blue")
    desk.land(desk.step(part))

    resumed = desk.turn_on(goal)

    answers = section(told(resumed, since=asked.started_at), "What the owner told its subtasks")
    assert re.search(r"Which colour\?.*Blue", answers, re.DOTALL)
    assert "Blue" not in told(resumed, since=resumed.started_at)


@pytest.mark.parametrize("resumed", [False, True])
def test_a_continued_author_sees_its_report_even_after_a_question(desk, resumed):
    desk.edit(approval=True)
    task = desk.step(desk.add(), answer="I painted it.\nTASK_DONE: Paint it")
    reply(OWNER, task, "The door too")
    desk.step(task, answer="TASK_BLOCKED: Which door?")
    reply(OWNER, task, "The front one")
    turn = desk.turn_on(task)

    report = section(told(turn, since=turn.started_at if resumed else None), "Your earlier report")

    assert "> I painted it." in report
    assert "replaces this report" in report
    desk.end(turn, answer="Wall and door.\nTASK_DONE: Paint both")
    assert (reload_task(task).result, reload_task(task).summary) == ("Wall and door.\n\nPaint both", "Paint both")


def test_the_same_verifier_is_asked_once_more_in_each_round(desk):
    for name in ("vera", "walt"):
        desk.hire(name, role="reviewer")
    other, task = desk.step(desk.add()), desk.step(desk.add())
    keeps_vera_busy = desk.turn_on(other)
    judge = desk.turn_on(task)
    desk.end(keeps_vera_busy)
    desk.end(judge, answer="It leaks.")
    assert desk.turn_on(task).member == judge.member == get_member(desk.team, "walt")

    task = desk.step(task, answer="Verdict: fail")

    assert (task.status, task.rounds, task.gates.get().text) == ("pending", 1, "It leaks.")
    desk.step(task)
    assert [desk.step(task, answer="Hm.").status for _ in range(2)] == ["review", "blocked"]


def test_a_leader_approves_only_the_plan_that_it_was_shown(desk):
    desk.edit(plan_gate=True)
    task = desk.step(desk.add(agent="ann"), answer="Plan A\nTASK_DONE: A")
    desk.schedule()
    turn = Turn.objects.get(member__name="lead", open=True)
    assert f"jaw team tasks approve desk {task.pk} --commit {task.version[:10]}" in told(turn)
    assert "review_plan" not in told(turn)
    leader = Agent.of(Caller("lead", desk.start(turn).pk))
    reply(OWNER, task, "Think again")
    desk.step(task, answer="Plan B\nTASK_DONE: B")

    with pytest.raises(Refused, match="has changed"):
        ReviewPlan(id=task.pk, approve=True, version=task.version[:10]).run(leader)
    with pytest.raises(Refused, match="not been shown"):
        ReviewPlan(id=task.pk, approve=True).run(leader)
    assert "Plan B" in inbox.take_news(leader.caller)
    assert ReviewPlan(id=task.pk, approve=True).run(leader)["status"] == "pending"


def test_every_command_that_a_runtime_without_mcp_is_given_exists(desk, capsys):
    turn = desk.turn_on(desk.add(agent="lead"))
    commands = [shlex.split(each) for each in re.findall(r"`jaw (team [^`]+)`", told(turn))]
    assert len(commands) == 10
    assert "MCP" not in told(turn)
    assert "MCP" in told(turn, runtime="claude")
    for words in commands:
        with suppress(SystemExit):
            main([*words, "--help"])
        usage = capsys.readouterr().out
        assert " ".join(words[: words.index("desk")]) in usage
        assert all(word in usage for word in words if word.startswith("--"))


def test_later_rounds_show_the_whole_change_what_is_new_and_the_commit_message(crew):
    commit(crew.repo, {"mine": "1\n"}, "docs: my style")
    crew.seat("ann", FOLLOWING)
    crew.seat("vera", "grep -qs bad b && echo 'b is bad' && echo VERDICT: FAIL || echo VERDICT: PASS", "--gate", "v1")
    task = crew.settled(crew.add("echo one > a; git add -A; git commit -qm 'feat: a'; echo I wrote a"))["id"]
    crew.settled(crew.add("echo theirs > other", title="Another task"))
    crew.team("edit", "--max-rounds", 1)
    assert crew.reply(task, "echo bad > b; echo I wrote a and b")["status"] == "failed"
    commit(crew.repo, {"mine": "2\n"}, "docs: more")
    assert crew.reply(task, "echo good > b")["result"] == "I wrote a and b"

    *_, second, third = crew.prompts("vera")
    for prompt, new in ((second, ["+bad"]), (third, ["-bad", "+good"])):
        changed = re.findall(r"^> ([-+]\w+)$", prompt.partition("# What has changed since")[2], re.MULTILINE)
        assert changed == new
        assert re.findall(r"^> \+(\w+)$", section(prompt, "The whole diff"), re.MULTILINE) == ["one", new[-1][1:]]
    assert "b is bad" in section(third, "Earlier findings")
    asked = section(crew.prompts("ann")[2], "The commit message")
    assert re.findall("^> (.*)", asked, re.MULTILINE)[::2] == ["docs: my style", "feat: a"]


def test_a_squads_verifier_sees_every_round_of_its_subtasks(make_crew):
    crew = make_crew(max_depth=2)

    def delegating(agent, then):
        create = f'jaw team tasks create crew Part --agent {agent} --desc "DO: echo one > a"'
        return f"if first_time; then {create}; else {then}; fi"

    crew.seat("leader", delegating("squad", "true"))
    crew.seat(
        "squad",
        delegating("ann", "first_time fix && jaw team tasks reply crew 3 'DO: echo two > b'; true"),
        "--role",
        "leader",
        "--reports-to",
        "leader",
    )
    crew.seat("ann", FOLLOWING, "--reports-to", "squad")
    crew.seat("vera", PASSING, "--gate", "v1")

    assert crew.settled(crew.add("true", "--agent", "leader"))["status"] == "done"

    [squads] = [prompt for prompt in crew.prompts("vera") if "# Task #2\n" in prompt]
    assert re.findall(r"^> \+(\w+)$", squads, re.MULTILINE) == ["one", "two"]
