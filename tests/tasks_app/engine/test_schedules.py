import sqlite3
from contextlib import closing

from tests.support.panel import DATABASE
from tests.support.waiting import wait_for


def test_a_time_that_passed_while_the_panel_was_off_runs_once_at_its_start(crew, panel):
    crew.seat("ann")
    task = "Write the report\nDO: echo yes > report.txt"
    added = crew.team("schedule add", "--cron", "0 9 29 2 *", "--task", task, env={"TZ": "Asia/Seoul"})
    assert (added["timezone"], added["next_times"][0][4:]) == ("Asia/Seoul", "-02-29T09:00:00+09:00")

    panel.kill()
    with closing(sqlite3.connect(panel.home / DATABASE)) as database, database:
        database.execute("UPDATE tasks_app_schedule SET next_at = '2016-02-29 00:00:00'")
    panel.start()

    [result] = wait_for(lambda: crew.api("GET", f"/schedules/{added['id']}").json()["results"])
    assert crew.settled(result["task"])["files"] == ["report.txt"]
    assert "(Asia/Seoul)" in crew.prompts("ann")[0]
    assert f"#{result['task']} done" in panel.jaw("team", "schedule", "list", crew.name).stdout

    crew.api("POST", "/pause").raise_for_status()
    assert "The team is paused." in crew.refusal("schedule run", added["id"])
    shown = panel.jaw("team", "schedule", "show", crew.name, added["id"]).stdout
    assert "-02-29 09:00" in shown
    assert shown.count(" done") == 1
    assert crew.team("schedule pause", added["id"])["next_times"] == []
    assert crew.team("schedule remove", added["id"]) == {"removed": added["id"]}
