import json


def test_the_tool_the_command_and_the_api_change_many_tasks_alike(boss, team):
    panel = boss.panel
    rows = [
        {"title": "One", "status": "backlog"},
        {"title": "Two", "status": "backlog"},
        {"title": "Old", "status": "done"},
    ]
    one, two, old = (task["id"] for task in panel.json("team", "tasks", "import", team, "-", stdin=json.dumps(rows)))

    assert boss("change_tasks", team=team, action="start", status="backlog") == {"accepted": [one, two], "refused": []}

    cancelling = panel.jaw("team", "tasks", "bulk", team, "cancel", f"{one},{two}", old, check=False)
    assert (cancelling.returncode, cancelling.stdout) == (1, "Cancelled 2 tasks.\n")
    assert f"Refused {old}: Task #{old} is done." in cancelling.stderr

    answer = panel.api("POST", f"/api/teams/{team}/bulk", {"action": "start", "ids": [one, old]}).json()
    assert (answer["accepted"], [each["id"] for each in answer["refused"]]) == ([one], [old])
    assert panel.json("team", "tasks", "bulk", team, "assign", one, "--agent", "")["accepted"] == [one]
