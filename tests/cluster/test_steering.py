from tests.support.stepping import install_stepping_codex
from tests.support.waiting import wait_for


def test_a_reply_to_any_web_process_reaches_a_run_on_a_worker(cluster, crew, request):
    request.addfinalizer(install_stepping_codex(cluster.workers["east"], crew).unlink)
    wait_for(lambda: cluster.sql("SELECT name FROM employees_host WHERE runtimes ? 'codex'"))
    crew.team("spawn", "ada", "--runtime", "codex", "--host", "east")
    task_id = crew.team("tasks create", "Paint the fence")["id"]
    crew.heard("up")

    cluster.other_web.jaw("team", "tasks", "reply", crew.name, task_id, "Make it blue.")
    crew.signal("go")

    task = crew.settled(task_id)
    assert (task["status"], task["files"]) == ("done", ["step.txt"])
    assert [prompt.count("Make it blue.") for prompt in crew.prompts("ada")] == [0, 1]
    assert "Your run was stopped" in crew.prompts("ada")[1]
