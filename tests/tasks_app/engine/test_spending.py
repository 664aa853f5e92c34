"""Quotas, budgets and errors that pass."""

from tests.support.crew import OBEDIENT, Crew

OUT_OF_QUOTA = 'echo "Claude AI usage limit reached|$(($(date +%s) + {seconds}))" >&2; exit 1'
SPEND = """echo 'JAW_USAGE: {"input_tokens": 600, "output_tokens": 0}'"""


def test_a_usage_limit_parks_the_work_until_its_reset_and_uses_no_attempt(crew):
    crew.seat("ann", f"if first_time limit; then echo half > half; {OUT_OF_QUOTA.format(seconds=6)}; fi; {OBEDIENT}")
    first = crew.add("cat half")
    assert "usage limit" in crew.until(first, status="blocked", reason="quota")["detail"]
    second = crew.add()
    assert crew.task(second)["reason"] == "quota"

    assert crew.wait()
    assert (crew.task(first)["result"], crew.task(first)["rounds"], len(crew.runs())) == ("half", 0, 3)


def test_a_fallback_carries_on_from_the_same_files(crew):
    crew.hire("spare", "cat half; echo and the rest")
    crew.seat("ann", f"echo half > half; {OUT_OF_QUOTA.format(seconds=3600)}", hire=("--fallback", "spare"))
    task = crew.settled(crew.add())
    assert (task["status"], task["result"]) == ("done", "half\nand the rest")
    assert "stood in" in task["receipt"]


def test_a_transient_error_is_tried_again(crew):
    crew.seat("ann")
    task = crew.settled(crew.add("first_time && { echo 'API Error: 529 Overloaded' >&2; exit 1; }; echo fine"))
    assert (task["status"], len(task["runs"])) == ("done", 2)


def test_a_login_error_is_never_retried_and_does_not_eat_the_board(crew):
    crew.seat("ann", '[ -e "$SIGNALS/login" ] || { echo "Not logged in · Please run /login" >&2; exit 1; }')
    first, second = crew.add(), crew.add()

    assert not crew.wait()
    assert [(crew.task(each)["status"], crew.task(each)["reason"]) for each in (first, second)] == [
        ("failed", "login"),
        ("pending", "login"),
    ]
    assert len(crew.runs()) == 1

    crew.signal("login")
    crew.team("tasks retry", first)
    assert crew.wait()


def test_a_token_budget_stops_a_run_midway_and_raising_it_carries_on(make_crew):
    crew = make_crew(budget_tokens=1000)
    crew.seat("ann")
    task = crew.add(f"if first_time; then echo kept > kept; {SPEND}; {SPEND}; await never; fi; cat kept")

    stopped = crew.settled(task)
    assert (stopped["status"], stopped["reason"], crew.read("kept", stopped["branch"])) == ("blocked", "budget", "kept")
    assert crew.task(crew.add())["reason"] == "budget"
    assert crew.runs()[0]["cost_usd"] is None

    crew.team("edit", "--budget-tokens", 5000)
    assert crew.wait()
    assert crew.task(task)["result"] == "kept"


def test_a_dollar_budget_does_too(panel, repo):
    crew = Crew(panel, repo, budget_usd=1)
    crew.seat("ann")
    task = crew.add("""echo 'JAW_USAGE: {"input_tokens": 1, "output_tokens": 1, "cost_usd": 1.5}'; await never""")
    assert crew.settled(task)["reason"] == "budget"
