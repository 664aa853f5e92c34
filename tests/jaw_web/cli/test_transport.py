"""The command against small stand-in servers on loopback, for what a sound panel never does."""

import json
import os
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from jaw_web.cli.panel import Panel
from tests.support.programs import JAW, need


class StandIn(HTTPServer):
    """Gives its `answers`, raw bytes, one to each request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.requests = [], []
        self.url = f"http://127.0.0.1:{self.server_port}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, self.headers["Authorization"], body and json.loads(body)))
        self.wfile.write(self.server.answers.pop(0))

    do_POST = do_GET


def ok(value):
    body = json.dumps(value).encode()
    return b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)


@pytest.fixture
def server():
    with StandIn() as server:
        yield server


@pytest.fixture
def jaw(server, tmp_path):
    def run(*args, **env):
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        env = {"JAW_HOME": str(tmp_path), "JAW_URL": server.url, "JAW_TOKEN": "secret", "LANG": "C.UTF-8", **env}
        try:
            return subprocess.run([JAW, *args], env=env, capture_output=True, text=True, timeout=60)
        finally:
            server.shutdown()

    return run


TASK = {
    "id": 1,
    "team": "t",
    "kind": "task",
    "status": "done",
    "agent": "A",
    **dict.fromkeys(["stage", "reason", "detail"]),
}
DISPATCH = (ok({"task": TASK, "warning": None}), ok({"at_rest": True, "task": {**TASK, "result": "Hi", "files": []}}))


def test_a_dispatch_is_two_requests_and_no_proxy_catches_them(jaw, server):
    server.answers += DISPATCH
    done = jaw("dispatch", "--agent", "A", "--task", "x", http_proxy=server.url, ALL_PROXY=server.url)
    assert (done.returncode, done.stdout) == (0, "Hi\n")
    assert [path.partition("?")[0] for path, *_ in server.requests] == ["/api/dispatch", "/api/teams/t/tasks/1/wait"]


def test_a_dispatch_whose_answer_is_lost_is_sent_again_under_the_same_id(jaw, server):
    server.answers += [b"", *DISPATCH]
    assert jaw("dispatch", "--agent", "A", "--task", "x").stdout == "Hi\n"
    first, second, _ = server.requests
    assert first == second
    assert first[2]["request_id"]


def test_an_answer_that_is_cut_short_is_not_taken_for_the_whole(jaw, server):
    server.answers.append(ok([1, 2, 3])[:-2])
    done = jaw("team", "list", "--json")
    assert (done.returncode, done.stdout) == (3, "")
    assert "cut short" in done.stderr


def test_another_program_on_the_port_is_named_as_such(jaw, server):
    server.answers.append(b"HTTP/1.0 200 OK\r\n\r\n<html>Another site</html>")
    done = jaw("team", "list", "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert "as a panel does" in done.stderr


def test_https_works_and_checks_the_certificate(jaw, server, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([need("openssl"), *request.split(), "-keyout", key, "-out", certificate], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.answers.append(ok([]))
    url = server.url.replace("http:", "https:")

    assert "certificate" in jaw("team", "list", JAW_URL=url).stderr
    assert jaw("team", "list", "--json", JAW_URL=url, SSL_CERT_FILE=str(certificate)).stdout == "[]\n"
    assert server.requests == [("/api/teams", "Bearer secret", b"")]


def test_the_boss_token_serves_only_this_machine_and_only_without_another_identity(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"JAW_HOME": str(tmp_path), "JAW_URL": "http://localhost:1"})
    (tmp_path / "boss-token").write_text("boss\n")
    assert Panel(None).token == "boss"
    os.environ["JAW_TOKEN"] = ""
    assert Panel(None).token == ""
    del os.environ["JAW_TOKEN"]
    os.environ["JAW_URL"] = "https://panel.example"
    assert Panel(None).token == ""
