"""Publishing changes, and waiting for them."""

import asyncio
import threading
from contextlib import suppress
from types import SimpleNamespace

import pytest
from asgiref.sync import sync_to_async
from channels.testing import WebsocketCommunicator
from django.db import connections

from jaw_web.db import writing
from jaw_web.live import consumer, hub, waiting
from jaw_web.live.consumer import LiveConsumer
from jaw_web.live.publish import publish
from jaw_web.live.waiting import wait_until
from tests.support.sockets import next_message, open_socket, subscribe


def heard_during(action, *topics):
    async def listen():
        with hub.Listener() as listener:
            listener.follow([*topics, "end"])
            await asyncio.to_thread(action)
            publish("end", {})
            return (await listener.burst())[:-1]

    return asyncio.run(listen())


def test_a_listener_hears_its_own_topics_in_order():
    def action():
        for number, topic in enumerate(["team.1", "team.2", "team.1"]):
            publish(topic, {"n": number})

    assert heard_during(action, "team.1") == [{"topic": "team.1", "n": 0}, {"topic": "team.1", "n": 2}]


@pytest.mark.django_db(transaction=True)
def test_only_what_commits_is_published_and_only_then():
    def action():
        with suppress(ZeroDivisionError), writing():
            publish("panel", {"kind": "rolled back"})
            raise ZeroDivisionError
        with writing():
            publish("panel", {"kind": "committed"})
            hub.deliver({"topic": "panel", "kind": "before the commit"})

    assert [message["kind"] for message in heard_during(action, "panel")] == ["before the commit", "committed"]


def test_a_socket_gets_only_the_latest_line_of_each_runs_activity():
    async def heard():
        socket = WebsocketCommunicator(LiveConsumer.as_asgi(), "/ws/")
        socket.scope |= {"user": SimpleNamespace(is_authenticated=True), "session": None}
        await socket.connect(30)
        await socket.send_json_to({"subscribe": ["team.1"]})
        await socket.receive_json_from(30)
        for run, text in [(1, "old"), (2, "other"), (1, "new")]:
            publish("team.1", {"kind": "activity", "run": run, "text": text})
        lines = [(await socket.receive_json_from(30))["text"] for _ in range(2)]
        await socket.disconnect(timeout=30)
        return lines

    assert asyncio.run(heard()) == ["new", "other"]


def test_a_listener_that_falls_behind_is_told_to_resync():
    def flood():
        for number in range(hub.BACKLOG + 10):
            publish("run.1", {"n": number})

    heard = heard_during(flood, "run.1")

    assert heard[0] == {"resync": True}
    assert [message["n"] for message in heard[1:]] == list(range(hub.BACKLOG, hub.BACKLOG + 10))


def test_a_hundred_waiters_hold_no_threads_and_all_wake_on_a_message(monkeypatch):
    monkeypatch.setattr(waiting, "RECHECK_SECONDS", 3600)
    checks, state = [], {}

    def check():
        checks.append(answer := state.get("answer"))
        return answer

    async def wait():
        threads = threading.active_count()
        waiters = asyncio.gather(*(wait_until("team.1", check, 3600) for _ in range(100)))
        while len(checks) < 100:
            await asyncio.sleep(0.01)
        assert threading.active_count() <= threads + 1
        state["answer"] = 0
        publish("team.1", {})
        return await waiters

    assert asyncio.run(wait()) == [0] * 100
    assert len(checks) == 200


def test_a_waiter_survives_a_lost_message(monkeypatch):
    monkeypatch.setattr(waiting, "RECHECK_SECONDS", 0.01)
    answers = iter([None, None, "done"])

    assert asyncio.run(wait_until("team.1", answers.__next__, 3600)) == "done"


def test_a_waiter_gives_up_in_time():
    assert asyncio.run(wait_until("team.1", lambda: None, 0.01)) is None


def test_a_change_reaches_the_sockets_that_subscribe_to_it(panel):
    owner = panel.logged_in()
    with open_socket(panel, owner) as listening, open_socket(panel, owner) as moved_on:
        subscribe(listening, "panel")
        subscribe(moved_on, "panel")
        subscribe(moved_on, "run.999")

        panel.jaw("employee", "add", "새직원", "--runtime", "command", "--command", "true")

        assert next_message(listening, lambda message: message["kind"] == "roster")["topic"] == "panel"
        moved_on.send('{"subscribe": []}')
        assert next_message(moved_on) == {"subscribed": []}


@pytest.mark.django_db(transaction=True)
def test_a_socket_is_closed_once_its_session_has_ended(client, admin_user, monkeypatch):
    monkeypatch.setattr(consumer, "LOGIN_RECHECK_SECONDS", 0.01)
    client.force_login(admin_user)
    session = client.session

    async def closing():
        socket = WebsocketCommunicator(LiveConsumer.as_asgi(), "/ws/")
        socket.scope |= {"user": admin_user, "session": session}
        await socket.connect(30)
        await session.adelete()
        message = await socket.receive_output(30)
        await sync_to_async(connections.close_all)()  # in asgiref's thread, which later tests share
        return message

    assert asyncio.run(closing()) == {"type": "websocket.close", "code": consumer.LOGGED_OUT}
