"""The processes of a cluster, on a real PostgreSQL and a real Redis."""

import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.services import Postgres, Redis, cluster_env
from tests.support.sockets import next_message, open_socket, subscribe
from tests.support.waiting import wait_for


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def redis_server():
    with Redis() as server:
        yield server


def hire(panel, name):
    panel.jaw("employee", "add", name, "--runtime", "command", "--command", "echo hello")


def test_web_processes_start_together_and_ride_out_redis_and_postgresql(make_panel, postgres, redis_server):
    env = cluster_env(postgres, redis_server)
    first, second = panels = [make_panel(start=False, env=env) for _ in range(2)]
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda panel: panel.start(), panels))
    assert first.token == second.token

    with open_socket(second, first.logged_in()) as websocket:
        subscribe(websocket, "panel")
        hire(first, "One")
        assert next_message(websocket, lambda message: message.get("kind") == "roster")

        redis_server.kill()
        hire(first, "Two")
        redis_server.start()
        assert next_message(websocket, lambda message: "resync" in message)

        def a_change_is_heard():
            """Until both ends have reconnected, a change may come as another resync instead."""
            first.jaw("employee", "edit", "One", "--instructions", secrets.token_hex())
            return "kind" in next_message(websocket, lambda m: "resync" in m or m["kind"] == "roster")

        wait_for(a_change_is_heard)

    postgres.kill()
    assert first.api("GET", "/healthz").status_code == 503
    assert "cannot use its database" in first.jaw("team", "list", check=False).stderr
    postgres.start()
    assert first.api("GET", "/healthz").status_code == 200
    assert {"One", "Two"} <= {employee["name"] for employee in second.json("employee", "list")}


def test_a_panel_moves_from_sqlite_to_a_cluster(make_panel, postgres, redis_server):
    panel = make_panel()  # in this folder, the fixture `panel` is a cluster's
    hire(panel, "Echo")
    old_task = panel.json("dispatch", "--agent", "Echo", "--task", "인사")
    panel.kill()
    backup = panel.json("backup")["path"]

    env = cluster_env(postgres, redis_server)
    panel.env |= env
    panel.jaw("restore", backup)
    assert "in use already" in panel.jaw("restore", backup, check=False).stderr
    panel.start()
    worker = make_panel(start=False, env=env | {"JAW_HOME": panel.home, "JAW_URL": panel.url}).start_worker("local")

    assert panel.json("team", "tasks", "get", "scratch", old_task["id"])["result"] == old_task["result"]
    new_task = panel.json("dispatch", "--agent", "Echo", "--task", "Greet again")
    assert (new_task["status"], new_task["id"] > old_task["id"]) == ("done", True)
    assert "already running" in worker.jaw("worker", check=False).stderr

    redis_server.kill()
    redis_server.start()
    queued = panel.json("dispatch", "--agent", "Echo", "--task", "And again", "--no-wait")
    wait_for(lambda: panel.json("team", "tasks", "get", "scratch", queued["id"])["status"] == "done")
