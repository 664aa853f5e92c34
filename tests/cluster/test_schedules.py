from tests.support.waiting import wait_for


def test_each_time_starts_one_task_however_many_workers_see_it(cluster, crew):
    crew.seat("ann")
    schedule = {"cron": "0 9 29 2 *", "timezone": "Asia/Seoul", "task": "DO: true"}
    for _ in range(5):
        crew.api("POST", "/schedules", schedule).raise_for_status()

    cluster.sql("UPDATE tasks_app_schedule SET next_at = now()")

    wait_for(lambda: not cluster.sql("SELECT id FROM tasks_app_schedule WHERE next_at <= now()"), 60)
    assert crew.wait()
    listed = cluster.other_web.json("team", "schedule", "list", crew.name)
    assert [[result["status"] for result in each["results"]] for each in listed] == [["done"]] * 5
