"""Who gets which task when, and what they find in their worktree."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.crew import Crew
from tests.support.repos import commit, git
from tests.support.waiting import wait_for


def test_workers_run_side_by_side_and_a_dependant_sees_their_work(crew):
    first = crew.add("signal a; await b; echo a > a.txt")
    second = crew.add("signal b; await a; echo b > b.txt")
    last = crew.add("cat a.txt b.txt > both.txt", "--depends-on", f"{first},{second}")
    assert (crew.task(first)["reason"], crew.task(last)["detail"]) == ("no_member", f"Waits for #{first}, #{second}.")
    main = git(crew.repo, "rev-parse", "main")

    crew.seat("ann")
    crew.seat("bo")

    assert crew.wait()
    assert crew.read("both.txt") == "a\nb"
    assert git(crew.repo, "rev-parse", "main") == main
    assert git(crew.repo, "status", "--porcelain") == ""


def test_ready_tasks_go_out_by_priority_then_age(crew):
    for name, priority in (("old", 1), ("urgent", 9), ("young", 1)):
        # Noted outside the repository: a task may start before the last has landed, and they would conflict.
        crew.add(f"echo {name} | tee {name} >> $SIGNALS/order", "--priority", priority)
    crew.seat("ann")
    assert crew.wait()
    assert (crew.signals / "order").read_text().split() == ["urgent", "old", "young"]
    assert crew.files() == ["README.md", "old", "urgent", "young"]


def test_two_dispatches_to_one_employee_both_run_and_each_caller_gets_its_own(crew, panel):
    crew.hire("ann")
    first = panel.popen(
        "dispatch", "--agent", "ann", "--task", "DO: signal up; await go; echo 1 | tee one >> $SIGNALS/n", cwd=crew.repo
    )
    crew.heard("up")
    second = panel.popen(
        "dispatch", "--agent", "ann", "--task", "DO: echo 2 | tee two >> $SIGNALS/n; echo second", cwd=crew.repo
    )
    wait_for(lambda: [task["reason"] for task in crew.team("tasks list")] == [None, "queued"])
    first.kill()
    crew.signal("go")

    assert "second" in second.communicate(timeout=60)[0]
    assert second.returncode == 0
    assert (crew.signals / "n").read_text() == "1\n2\n"
    assert (crew.read("one"), crew.read("two")) == ("1", "2")


def test_the_limit_on_runs_holds_across_teams(make_panel, repo):
    panel = make_panel(env={"JAW_MAX_RUNS": 1})
    one, other = Crew(panel, repo, "one"), Crew(panel, None, "other")
    one.seat("ann")
    other.seat("bo")
    one.add("signal up; await go")
    one.heard("up")
    waiting = other.add()
    assert other.until(waiting, reason="queued")["runs"] == []
    one.signal("go")
    assert other.wait()


def test_a_paused_team_starts_nothing_and_says_so(crew):
    crew.seat("ann")
    crew.team("pause")
    task = crew.add()
    assert crew.settled(task)["reason"] == "paused"
    crew.team("resume")
    assert crew.wait()


def test_each_task_has_one_winner_among_many_claimants(crew, count=60):
    tasks = [crew.api("POST", "/tasks", {"title": f"Task {number}"}).json()["id"] for number in range(count)]

    def claim_all(name):
        won = []
        for task in tasks:
            if crew.api("POST", f"/tasks/{task}/claim", {"agent": name}).status_code == 200:
                crew.api("POST", f"/tasks/{task}/complete", {"agent": name, "result": name}).raise_for_status()
                won.append(task)
        return won

    with ThreadPoolExecutor(16) as pool:
        winnings = list(pool.map(claim_all, [f"claimant-{number}" for number in range(16)]))

    assert sorted(task for won in winnings for task in won) == tasks
    assert "done" in crew.refusal("tasks claim", tasks[0], "--agent", "late")


def test_nothing_stays_blocked_without_a_cause(crew):
    done, failed, forced = (crew.add() for _ in range(3))
    crew.team("tasks update", done, "--status", "done")
    crew.team("tasks update", failed, "--status", "failed")
    after = {needed: crew.add("true", "--depends-on", needed) for needed in (done, failed, forced)}
    crew.team("tasks update", forced, "--status", "done")

    assert [crew.task(each)["status"] for each in after.values()] == ["pending", "blocked", "pending"]
    assert crew.task(after[failed])["reason"] == "dependency_failed"
    assert "no task #999" in crew.refusal("tasks create", "Lost", "--depends-on", 999)
    assert "cycle" in crew.refusal("tasks update", failed, "--depends-on", after[failed])

    crew.team("tasks retry", failed)
    assert crew.task(after[failed])["reason"] == "dependency"


def test_a_question_waits_for_its_answer_and_the_task_goes_on_from_its_files(crew):
    crew.seat("ann")
    task = crew.add("if told Postgres; then cat draft > db.txt; else echo x > draft; echo TASK_BLOCKED: Which one?; fi")
    asked = crew.settled(task)
    assert (asked["status"], asked["reason"], asked["needs_owner"]) == ("blocked", "question", True)
    assert "Which one?" in asked["detail"]

    crew.team("tasks reply", task, "Postgres")

    assert crew.wait()
    assert crew.read("db.txt") == "x"


def test_a_reply_to_a_merged_task_makes_a_linked_one(crew):
    crew.seat("ann")
    crew.settled(task := crew.add("echo 1 > n"))
    crew.team("merge")
    linked = crew.team("tasks reply", task, "DO: echo 2 >> n")
    assert (linked["id"], crew.settled(linked["id"])["agent"]) == (task + 1, "ann")
    assert crew.read("n") == "1\n2"


def test_an_edit_made_outside_a_task_becomes_one(make_crew):
    crew = make_crew(check="test -f note.txt")
    crew.seat("ann", "echo hello > note.txt", "--task", "Take a note.")
    assert crew.wait()
    [task] = crew.team("tasks list")
    assert [gate["gate"] for gate in crew.task(task["id"])["gates"]] == ["checks", "merge"]
    assert crew.read("note.txt") == "hello"


def test_a_run_may_claim_and_complete_by_itself_and_what_it_still_holds_goes_back(crew):
    script = """
        [ -n "$JAW_TASK_ID" ] && { cat half > whole; exit; }
        signal up; await go
        jaw team tasks claim crew 1 && echo one > one && jaw team tasks complete crew 1 --result "by hand"
        jaw team tasks claim crew 2 && echo two > half
    """
    crew.seat("ann", script, "--task", "Help yourself.")
    crew.heard("up")
    first, _second = crew.add(), crew.add()
    crew.signal("go")

    assert crew.wait()
    assert crew.task(first)["result"] == "by hand"
    assert (crew.read("one"), crew.read("whole")) == ("one", "two")
    assert len(crew.team("tasks list")) == 2


def test_new_commits_on_the_target_reach_the_next_task(crew):
    crew.seat("ann")
    crew.settled(crew.add("echo a > a.txt"))
    commit(crew.repo, {"users.txt": "mine\n"})
    assert crew.settled(crew.add("cat a.txt users.txt"))["result"] == "a\nmine"


def test_what_the_user_rewrote_away_does_not_come_back(crew):
    leaked = commit(crew.repo, {"secret.txt": "oops\n"})
    crew.seat("ann")
    crew.settled(crew.add("echo a > a.txt"))
    git(crew.repo, "reset", "--hard", "HEAD~1")

    crew.settled(crew.add("echo b > b.txt"))
    crew.team("merge")

    assert crew.files("main") == ["README.md", "a.txt", "b.txt"]
    assert leaked not in git(crew.repo, "rev-list", "main")


def test_a_conflict_with_the_target_becomes_one_task_and_the_rest_wait(crew):
    script = """
        if told "Resolve the conflict"; then signal up; await go; echo both > README.md; exit; fi
        cat README.md; echo theirs > README.md
    """
    crew.seat("ann", script)
    crew.settled(crew.add())
    commit(crew.repo, {"README.md": "ours\n"})

    later = crew.add()
    crew.heard("up")
    assert crew.task(later)["reason"] == "target_conflict"
    crew.signal("go")

    assert crew.wait()
    assert crew.task(later)["result"] == "both"
    assert [task["kind"] for task in crew.team("tasks list")].count("sync") == 1
    crew.team("merge")
    assert (crew.repo / "README.md").read_text() == "theirs\n"


def test_a_brief_that_ends_in_a_question_is_not_merged_and_the_owner_is_asked(crew):
    crew.seat("ann", "echo half > half; echo TASK_BLOCKED: Which API?", "--task", "Port it.")
    crew.seat("bo", "echo TASK_BLOCKED: Which day?", "--task", "Plan it.")
    crew.wait()
    assert [(task["agent"], task["reason"]) for task in crew.team("tasks list")] == [("ann", "question")]
    assert [(each["from"], each["body"]) for each in crew.team("inbox peek")] == [("bo", "Which day?")]


def test_a_brief_that_a_shutdown_cut_short_is_run_again(crew):
    crew.seat("ann", "if first_time; then signal up; await never; fi; echo a > a", "--task", "Do it.")
    crew.heard("up")
    crew.team("lifecycle shutdown")
    crew.team("resume")
    assert crew.wait()
    assert crew.read("a") == "a"


def test_a_task_returns_to_its_author_even_after_that_members_trouble(crew):
    crew.seat("ann")
    asked = crew.settled(crew.add("told blue || echo TASK_BLOCKED: Which colour?"))
    crew.settled(crew.add("echo 'Not logged in · Please run /login' >&2; exit 1"))
    crew.team("tasks reply", asked["id"], "blue")
    assert crew.settled(asked["id"])["status"] == "done"
