def test_the_boss_keeps_schedules_and_a_leader_cannot(boss, team, live_run):
    nightly = {"cron": "0 3 29 2 *", "timezone": "Europe/Berlin", "task": "Tidy up"}
    schedule = {"team": team, "id": boss("add_schedule", team=team, **nightly)["id"]}
    assert boss("edit_schedule", **schedule, paused=True)["paused"]
    task = boss("run_schedule", **schedule)
    assert boss("list_schedules", team=team)["schedules"][0]["results"][0]["task"] == task["id"]

    leader = live_run("lead", "leader")
    assert "add_schedule" not in leader.tools()
    assert "Only the owner" in leader.refusal("add_schedule", **nightly)
    assert boss.panel.api("POST", f"/api/teams/{team}/schedules", nightly, token=leader.token).status_code == 403
    assert boss("remove_schedule", **schedule) == {"removed": schedule["id"]}
