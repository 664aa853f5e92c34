from concurrent.futures import ThreadPoolExecutor


def test_a_reply_ends_a_leaders_wait_and_comes_with_its_answer(boss, team, live_run):
    leader = live_run("chief", "leader")
    worker = live_run("painter", "worker")

    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(leader.post, "tools/call", name="wait", arguments={"ids": [worker.task]})
        boss("reply", team=team, id=leader.task, text="Make it blue.")

        assert "Make it blue." in waiting.result(timeout=20).text  # the wait itself would last 25 seconds
    assert boss("get_task", team=team, id=leader.task)["notes"][0]["heard_at"]
