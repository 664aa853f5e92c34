import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.db import connection
from django.utils import timezone

from jaw_web import limits
from jaw_web.db import writing
from tasks_app.models import Alert
from tasks_app.state.alerts import queue_alert, send_alerts, unusable_urls
from tests.support.waiting import wait_for

SECRET = "s3cr3t-topic"


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.fixture
def service(settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.received, server.status = [], 200
        server.url = f"json://127.0.0.1:{server.server_port}/{SECRET}"
        settings.JAW_NOTIFY_URLS = [server.url]
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def test_nothing_is_stored_without_a_url(db):
    with writing():
        queue_alert("Title", "Body")
    assert not Alert.objects.exists()


def test_an_alert_goes_with_its_transaction(db, service):
    with pytest.raises(ZeroDivisionError), writing():
        queue_alert("Never happened", "")
        raise ZeroDivisionError
    with writing():
        queue_alert("목표 완료", "<b>as text</b>")
    send_alerts()
    assert [(each["title"], each["message"]) for each in service.received] == [("목표 완료", "<b>as text</b>")]
    assert not Alert.objects.exists()


def test_several_senders_send_each_alert_once(transactional_db, service):
    with writing():
        Alert.objects.bulk_create(Alert(title=str(number), body="x") for number in range(12))

    def send(_):
        send_alerts()
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(send, range(4)))
    assert sorted(int(each["title"]) for each in service.received) == list(range(12))


def test_a_failure_backs_off_up_to_a_cap(db, service, caplog):
    service.status = 500
    with writing():
        queue_alert("Title", "Body")
    minutes = []
    for _ in range(limits.RETRIES):
        send_alerts()
        send_alerts()
        minutes += [round((each.not_before - timezone.now()).total_seconds() / 60) for each in Alert.objects.all()]
        with writing():
            Alert.objects.update(not_before=timezone.now())
    assert minutes == [1, 2, 4, 8]
    assert len(service.received) == limits.RETRIES
    assert "Gave up" in caplog.text


def test_one_bad_url_neither_stops_nor_repeats_the_others(db, service, settings):
    settings.JAW_NOTIFY_URLS = ["nonsense://x", service.url]
    with writing():
        queue_alert("Title", "Body")
    send_alerts()
    assert (len(service.received), Alert.objects.count(), unusable_urls()) == (1, 0, [1])


def test_a_running_panel_reports_a_question(make_panel, service):
    panel = make_panel(env={"JAW_NOTIFY_URLS": f"{service.url} nonsense://{SECRET}"})
    panel.jaw("employee", "add", "Asker", "--command", "echo TASK_BLOCKED: Which colour?")
    panel.jaw("dispatch", "--agent", "Asker", "--task", "Paint it", check=False)
    alert = wait_for(lambda: service.received)[0]
    assert "Paint it" in alert["title"]
    assert "Which colour?" in alert["message"]
    wait_for(lambda: "Entry 2 of JAW_NOTIFY_URLS" in panel.log)
    assert SECRET not in panel.log
