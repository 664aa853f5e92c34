"""Each CLI gets the login that it needs under confinement. Every credential here is a dummy in a fresh HOME."""

import json
import ssl
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.employees.runtimes.bench import Bench
from tests.support.programs import need

TOKEN_HOST = "platform.claude.com"
SCOPES = ["user:inference", "user:profile"]


class LoginServer(BaseHTTPRequestHandler):
    """A proxy that forwards nothing: it plays the host that renews Claude's tokens, and refuses the rest."""

    def do_CONNECT(self):
        if self.path != f"{TOKEN_HOST}:443":
            self.send_error(403)
            return
        self.send_response(200)
        self.end_headers()
        with suppress(OSError), self.server.tls.wrap_socket(self.connection, server_side=True) as tunnel:
            LoginServer(tunnel, self.client_address, self.server)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        tokens = {"access_token": "renewed", "refresh_token": "next", "expires_in": 28_800, "scope": " ".join(SCOPES)}
        body = json.dumps(tokens).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def login_env(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    options = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={TOKEN_HOST} -addext subjectAltName=DNS:{TOKEN_HOST}"
    subprocess.run([need("openssl"), *options.split(), "-keyout", key, "-out", certificate], check=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), LoginServer) as server:
        server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        server.tls.load_cert_chain(certificate, key)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield {"HTTPS_PROXY": f"http://127.0.0.1:{server.server_port}", "NODE_EXTRA_CA_CERTS": str(certificate)}
        server.shutdown()


def test_claude_renews_and_saves_a_subscription_login(real_cli, login_env):
    bench = real_cli("claude")
    del bench.env["ANTHROPIC_API_KEY"]
    bench.env |= login_env
    account, login = bench.home / ".claude.json", bench.home / ".claude/.credentials.json"
    expired = {"accessToken": "old", "refreshToken": "first", "expiresAt": 1, "scopes": SCOPES}
    login.parent.mkdir()
    login.write_text(json.dumps({"claudeAiOauth": expired | {"subscriptionType": "max"}}))
    account.write_text(json.dumps({"hasCompletedOnboarding": True, "oauthAccount": {"emailAddress": "me@example.com"}}))
    (bench.home / ".codex").mkdir()
    (bench.home / ".codex/auth.json").write_text("hunter2")

    def replace_the_account_file(so_far):
        """As the user's own Claude session does, all the time."""
        if (bench.cwd / "started").exists() and not (bench.cwd / "replaced").exists():
            (bench.home / "draft").write_text(account.read_text())
            (bench.home / "draft").replace(account)
            (bench.cwd / "replaced").touch()

    step = "touch started; until [ -e replaced ]; do sleep 0.05; done; cat ~/.codex/auth.json"
    outcome = bench.run(f"MOCK_RUN: {step}\nMOCK_SAY: {{{{result}}}}", stop_when=replace_the_account_file)

    assert not outcome.progress.trouble, outcome
    assert "Permission denied" in outcome.progress.answer, outcome
    assert json.loads(login.read_text())["claudeAiOauth"]["refreshToken"] == "next", outcome
    assert json.loads(account.read_text())["oauthAccount"]["emailAddress"] == "me@example.com"


@pytest.mark.parametrize(
    ("name", "without", "needing", "store"),
    [
        ("claude", {"CLAUDE_CODE_USE_BEDROCK": "0"}, {"CLAUDE_CODE_USE_BEDROCK": "1"}, ".aws"),
        ("gemini", {}, {"GOOGLE_GENAI_USE_VERTEXAI": "true"}, ".config/gcloud"),
        ("copilot", {"COPILOT_GITHUB_TOKEN": "dummy"}, {}, ".config/gh"),
    ],
)
def test_another_tools_credentials_open_only_for_a_login_that_needs_them(tmp_path, name, without, needing, store):
    def is_open(env):
        bench = Bench(tmp_path, name)
        bench.env |= env
        return bench.home / store in bench.runtime.launch(bench.request()).readable

    assert (is_open(without), is_open(needing)) == (False, True)
