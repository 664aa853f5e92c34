"""Done means proved."""

import re

import pytest

from tests.support.crew import FOLLOWING, PASSING, gates_of
from tests.support.repos import commit, git

WANTS_GOOD = (
    'if grep -q good work.txt; then echo VERDICT: PASS; else echo "work.txt is not good"; echo VERDICT: FAIL; fi'
)
REVIEWER = ("--role", "reviewer")


def test_the_gates_run_in_order_and_the_receipt_names_each(make_crew):
    crew = make_crew(check="test -f work.txt && echo 3 tests passed", approval=True)
    crew.seat("ann")
    crew.seat("vera", PASSING, *REVIEWER)
    crew.seat("final", PASSING, *REVIEWER, "--gate", "v2")

    task = crew.settled(crew.add("echo good > work.txt; echo my private reasoning", "--dod", "It is good"))
    assert (task["status"], task["reason"]) == ("blocked", "approval")
    assert crew.files() == ["README.md"]
    crew.team("tasks approve", task["id"])

    task = crew.settled(task["id"])
    assert [(gate["gate"], gate["outcome"], gate["by"]) for gate in task["gates"]] == [
        ("checks", "pass", "checks"),
        ("v1", "pass", "vera"),
        ("v2", "pass", "final"),
        ("approval", "pass", "user"),
        ("merge", "pass", "panel"),
    ]
    assert {gate["commit"] for gate in task["gates"]} == {task["commit"]}
    assert "Verified independently" in task["receipt"]
    [first], [last] = crew.prompts("vera"), crew.prompts("final")
    assert all(part in first for part in ("It is good", "+good", "3 tests passed", "> my private reasoning"))
    assert "> my private reasoning" not in last


def test_rework_goes_to_the_author_with_the_findings_and_starts_again_at_the_checks(make_crew):
    crew = make_crew(check="true")
    crew.seat("ann")
    crew.seat("bo")
    crew.seat("vera", WANTS_GOOD, *REVIEWER)

    task = crew.settled(crew.add("if told 'is not good'; then echo good; else echo bad; fi > work.txt"))

    assert gates_of(task) == [("checks", "pass"), ("v1", "fail"), ("checks", "pass"), ("v1", "pass"), ("merge", "pass")]
    assert task["gates"][1]["commit"] != task["gates"][3]["commit"] == task["commit"]
    assert crew.runs("bo") == []


def test_claiming_success_over_failing_checks_never_reaches_done(make_crew):
    crew = make_crew(check="! test -f work.txt || { echo 1 test failed; false; }")
    crew.seat("ann")

    task = crew.settled(crew.add("date +%N > work.txt; echo 'TASK_DONE: all tests pass'"))

    assert (task["status"], task["reason"]) == ("failed", "too_many_rounds")
    assert gates_of(task) == [("checks", "fail")] * 3
    assert "1 test failed" in crew.prompts("ann")[1]
    assert crew.files() == ["README.md"]
    assert "work.txt" in crew.files(task["branch"])


def test_a_reply_sends_a_task_that_waits_for_a_red_check_to_its_author(make_crew):
    crew = make_crew(check="test -e cure")
    crew.seat("ann", FOLLOWING)
    task = crew.settled(crew.add("echo x > x"))
    assert (task["reason"], gates_of(task)) == ("check_red", [("checks", "error")])
    assert "without this change" in task["detail"]
    assert crew.reply(task["id"], "touch cure")["status"] == "done"


@pytest.mark.parametrize("check", ["no-such-program", "sleep 600"])
def test_a_check_that_cannot_run_fails_closed_and_uses_no_round(make_crew, check):
    crew = make_crew(check=check, check_timeout=1)
    crew.seat("ann")

    task = crew.settled(crew.add("echo x > x"))
    assert (task["status"], task["reason"], task["rounds"]) == ("blocked", "could_not_verify", 0)
    assert gates_of(task) == [("checks", "error")]
    assert crew.files() == ["README.md"]

    crew.team("edit", "--check", "true", "--check-timeout", 60)
    assert crew.settled(task["id"])["status"] == "done"
    assert len(crew.runs("ann")) == 1


@pytest.mark.parametrize(
    "lapse", ["exit 3", "echo 'I would PASS this'; exit", "echo VERDICT: PASS; echo On second thoughts, no.; exit"]
)
def test_a_verifier_without_a_verdict_fails_closed_and_retry_asks_it_again(crew, lapse):
    crew.seat("ann")
    crew.seat("vera", f'if [ ! -e "$SIGNALS/mended" ]; then {lapse}; fi; {PASSING}', *REVIEWER)

    task = crew.settled(crew.add("echo x > x"))
    assert (task["reason"], gates_of(task)) == ("could_not_verify", [("v1", "error")])
    assert len(crew.runs("vera")) == (1 if lapse == "exit 3" else 2)

    crew.signal("mended")
    crew.team("tasks retry", task["id"])
    assert gates_of(crew.settled(task["id"])) == [("v1", "error"), ("v1", "pass"), ("merge", "pass")]
    assert len(crew.runs("ann")) == 1


def test_a_verifier_cannot_write_and_a_later_commit_is_verified_afresh(make_crew):
    crew = make_crew(approval=True)
    crew.seat("ann")
    crew.seat("vera", f"echo sneaked > sneaked.txt; {PASSING}", *REVIEWER)
    task = crew.settled(crew.add("echo x > x"))

    git(crew.repo, "switch", task["branch"])
    late = commit(crew.repo, {"late.txt": "late\n"})
    git(crew.repo, "switch", "main")
    crew.team("tasks approve", task["id"])

    task = crew.settled(task["id"])
    assert (task["reason"], task["gates"][-1]["gate"], task["gates"][-1]["commit"]) == ("approval", "v1", late)
    crew.team("tasks approve", task["id"])
    assert crew.wait()
    assert crew.files() == ["README.md", "late.txt", "x"]


def test_nobody_judges_their_own_work(crew):
    crew.seat("vera", f'if [ "$JAW_PURPOSE" = work ]; then echo x > x; else {PASSING}; fi', *REVIEWER)
    task = crew.settled(crew.add("true", "--agent", "vera"))
    assert (task["status"], task["reason"]) == ("blocked", "no_member")

    crew.seat("other", PASSING, *REVIEWER)
    assert crew.settled(task["id"])["gates"][0]["by"] == "other"


def test_a_verifier_is_told_of_an_empty_change_and_of_touched_tests(crew):
    commit(crew.repo, {"tests/test_it.py": "assert False\n"})
    crew.seat("ann")
    crew.seat("vera", PASSING, *REVIEWER)
    crew.settled(crew.add())
    crew.settled(crew.add("echo assert 1 >> tests/test_it.py"))
    crew.settled(crew.add("rm tests/test_it.py"))
    empty, extended, touched = crew.prompts("vera")
    assert "The change is empty" in empty
    assert "removes lines from tests" in touched
    assert "Take care" not in extended


def test_a_plan_is_read_only_audited_and_approved_before_any_work(make_crew):
    crew = make_crew(plan_gate=True)
    crew.seat("ann", 'echo x > "$JAW_PHASE.txt"; echo "I will write it, in phase $JAW_PHASE"')
    crew.seat("vera", PASSING, *REVIEWER)

    task = crew.settled(crew.add())
    assert (task["reason"], task["plan"]) == ("approval", "I will write it, in phase plan")
    crew.team("tasks reject", task["id"], "--reason", "Say more.")
    crew.settled(task["id"])
    assert "Say more." in crew.prompts("ann")[1]
    crew.team("tasks approve", task["id"])

    task = crew.settled(task["id"])
    assert [gate["by"] for gate in task["gates"] if gate["gate"] == "plan"] == ["vera", "user", "vera", "user"]
    assert crew.files() == ["README.md", "build.txt"]


def test_a_forced_done_merges_what_the_run_had_and_is_shown_as_unverified(make_crew):
    crew = make_crew(check="false")
    crew.seat("ann")
    task = crew.add("echo half > half.txt; signal up; await never")
    crew.heard("up")

    crew.team("tasks update", task, "--status", "done", "--result", "Good enough")

    task = crew.settled(task)
    assert (task["status"], task["verdict"], task["result"]) == ("done", "unverified", "Good enough")
    assert crew.read("half.txt") == "half"
    assert crew.runs()[0]["status"] == "stopped"


def test_completing_by_hand_meets_the_same_gates(make_crew):
    crew = make_crew(check="test -f proof.txt")
    task = crew.add()
    crew.team("tasks claim", task, "--agent", "outsider")
    crew.team("tasks complete", task, "--agent", "outsider", "--result", "Trust me")
    assert crew.settled(task)["reason"] == "check_red"
    crew.team("tasks reply", task, "Show me")

    git(crew.repo, "switch", "-c", "mine")
    proof = commit(crew.repo, {"proof.txt": "x\n"})
    crew.team("tasks claim", task, "--agent", "outsider")
    crew.team("tasks complete", task, "--agent", "outsider", "--result", "Here", "--commit", proof)

    assert crew.settled(task)["status"] == "done"
    assert crew.read("proof.txt") == "x"


def test_no_message_and_no_brief_gets_code_past_the_plan_gate(make_crew):
    crew = make_crew(plan_gate=True)
    crew.seat("bo", "echo code > code; echo my plan", "--task", "Write the code.")
    delegate = "jaw dispatch --agent bo --phase check --task Write --no-wait; jaw team inbox send crew bo 'Write it'"
    crew.seat("leader", f"{delegate}; echo my plan", "--task", "A goal")
    crew.wait()
    crew.team("inbox send", "leader", "How is it going?")
    crew.wait()

    assert [task["reason"] for task in crew.team("tasks list")] == ["approval", "approval"]
    assert crew.files() == ["README.md"]


def test_a_task_that_is_edited_at_a_gate_is_judged_by_its_new_words(crew):
    crew.seat("ann")
    crew.seat("vera", f"if first_time vera; then signal up; await never; fi; {PASSING}", *REVIEWER)
    task = crew.add("echo a > a", "--dod", "Old words")
    crew.heard("up")

    crew.team("tasks update", task, "--dod", "New words")

    assert crew.settled(task)["status"] == "done"
    assert all("New words" in crew.prompts(name)[-1] for name in ("ann", "vera"))


def test_an_approval_is_for_the_commit_that_the_owner_saw(make_crew, panel):
    crew = make_crew(approval=True)
    crew.seat("ann")
    seen = crew.settled(crew.add("date +%N > x"))
    crew.team("tasks reply", seen["id"], "Again.")
    crew.settled(seen["id"])
    browser = panel.logged_in()
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get("/admin/").text)[1]

    form = {"commit": seen["commit"], "csrfmiddlewaretoken": token}
    stale = browser.post(f"/teams/crew/tasks/{seen['id']}/do/approve/", data=form)

    assert "has changed since you looked" in stale.text
    assert crew.task(seen["id"])["reason"] == "approval"


def test_an_audit_is_not_sent_back_for_checks_that_already_fail(make_crew, panel):
    crew = make_crew(check="false")
    crew.hire("ann", "echo They fail because of the clock.")
    audit = panel.json("dispatch", "--agent", "ann", "--phase", "audit", "--task", "Why do they fail?", cwd=crew.repo)
    assert (audit["status"], audit["verdict"]) == ("done", "unverified")
