def test_a_member_asks_through_the_tool_and_the_owner_allows_it(boss, team, live_run, tmp_path):
    ann, wanted = live_run("ann", "worker"), str(tmp_path / "fixtures")
    (tmp_path / "fixtures").mkdir()

    assert "not a full path" in ann.refusal("request_access", kind="read", target="fixtures", reason="For the tests")
    assert wanted in ann("request_access", kind="read", target=wanted, reason="For the tests")["asked_for"]
    ann.end("TASK_BLOCKED: waiting for access")

    [task] = boss("wait", team=team, ids=[ann.task])["tasks"]
    assert (task["status"], task["reason"]) == ("blocked", "access")
    boss.panel.jaw("team", "tasks", "allow", team, ann.task)
    assert boss.panel.api("GET", f"/api/teams/{team}").json()["readable"] == [wanted]
