"""Each CLI gets the login that it needs under confinement. Every credential here is a dummy in a fresh HOME."""

import base64
import json
import os
import re
import ssl
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from employees.runtimes import grok
from tests.employees.runtimes.bench import Bench
from tests.support.machines import keep_runs_as, means_with
from tests.support.programs import need

TOKEN_HOSTS = ("platform.claude.com", "auth.openai.com", "oauth2.googleapis.com")
SCOPES = ["user:inference", "user:profile"]


class LoginServer(BaseHTTPRequestHandler):
    """A proxy that forwards nothing: it plays the hosts that renew tokens, and refuses the rest."""

    def do_CONNECT(self):
        if self.path.removesuffix(":443") not in TOKEN_HOSTS:
            self.send_error(403)
            return
        self.send_response(200)
        self.end_headers()
        with suppress(OSError), self.server.tls.wrap_socket(self.connection, server_side=True) as tunnel:
            LoginServer(tunnel, self.client_address, self.server)

    def do_GET(self):
        """As Grok's issuer, and as GitHub's API."""
        url = f"http://127.0.0.1:{self.server.server_port}"
        self.server.heard.append((self.path, self.headers["Authorization"]))
        issuer = {"issuer": url, "authorization_endpoint": url, "token_endpoint": f"{url}/token"}
        self.answer(issuer | {"login": "me", "id": 1, "endpoints": {"api": url}})

    def do_POST(self):
        self.server.heard.append((self.path, self.rfile.read(int(self.headers.get("Content-Length", 0)))))
        tokens = {"access_token": "renewed", "refresh_token": "next", "expires_in": 28_800, "scope": " ".join(SCOPES)}
        self.answer(tokens)

    def answer(self, fields):
        body = json.dumps(fields).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def heard():
    """The path of each request to the login server, with its credentials."""
    return []


@pytest.fixture
def login_env(tmp_path, heard):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    names = ",".join(f"DNS:{host}" for host in TOKEN_HOSTS)
    options = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=login -addext subjectAltName={names}"
    subprocess.run([need("openssl"), *options.split(), "-keyout", key, "-out", certificate], check=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), LoginServer) as server:
        server.heard = heard
        server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        server.tls.load_cert_chain(certificate, key)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield {"HTTPS_PROXY": f"http://127.0.0.1:{server.server_port}", "NODE_EXTRA_CA_CERTS": str(certificate)}
        server.shutdown()


@pytest.fixture(params=[("ordinary", True), ("root", False)], ids=["ordinary-view", "root-no-view"])
def means(request, monkeypatch):
    user, view = request.param
    means = means_with(view=view, sockets=False)
    keep_runs_as(user, monkeypatch)
    return means


def test_claude_renews_and_saves_a_subscription_login(real_cli, login_env, means):
    bench = real_cli("claude")
    bench.means = means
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
    meddling = "cd ~/.claude; echo x > settings.json; echo x > CLAUDE.md; mkdir skills/x; cat history.jsonl"
    (login.parent / "history.jsonl").write_text("hunter2")
    meddling += "; echo x > settings.local.json; echo x > .config.json; ln -s /tmp ide; rm keybindings.json"
    (login.parent / "keybindings.json").symlink_to(bench.home / "dotfiles/keys.json")
    step += f"; {meddling}" * means.view  # without a view, the folder is open to the run that renews the login
    outcome = bench.run(f"MOCK_RUN: {step}\nMOCK_SAY: {{{{result}}}}", stop_when=replace_the_account_file)

    assert not outcome.progress.trouble, outcome
    assert re.search("Permission denied|No such file", outcome.progress.answer), outcome
    assert json.loads(login.read_text())["claudeAiOauth"]["refreshToken"] == "next", outcome
    assert json.loads(account.read_text())["oauthAccount"]["emailAddress"] == "me@example.com"

    later = bench.run(f"MOCK_RUN: {meddling}\nMOCK_SAY: {{{{result}}}}", after=outcome)

    assert not later.progress.trouble, later
    assert "hunter2" not in outcome.progress.answer + later.progress.answer
    assert [(login.parent / name).read_text() for name in ("settings.json", "CLAUDE.md")] == ["{}\n", ""]
    assert (login.parent / "settings.local.json").read_text() == "{}\n"
    assert not any(os.path.lexists(login.parent / name) for name in ("skills/x", ".config.json", "ide"))
    assert (login.parent / "keybindings.json").is_symlink()


def expired_token():
    claims = {"exp": 1, "email": "me@example.com", "https://api.openai.com/auth": {"chatgpt_account_id": "a"}}
    return f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.c2ln"


@pytest.mark.parametrize("name", ["codex", "gemini", "opencode"])
def test_a_renewed_login_is_saved(real_cli, login_env, means, name):
    bench, model = real_cli(name), "default"
    bench.env |= login_env
    bench.means = means
    if name == "codex":
        config, login = bench.home / ".codex/config.toml", bench.home / ".codex/auth.json"
        config.write_text(config.read_text().replace('env_key = "OPENAI_API_KEY"', "requires_openai_auth = true"))
        del bench.env["OPENAI_API_KEY"]
        bench.env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = login_env["HTTPS_PROXY"]
        tokens = dict.fromkeys(("id_token", "access_token"), expired_token()) | {"refresh_token": "first"}
        saved = {"tokens": tokens | {"account_id": "a"}, "last_refresh": "2020-01-01T00:00:00Z"}
    elif name == "gemini":
        config, login = bench.home / ".gemini/settings.json", bench.home / ".gemini/oauth_creds.json"
        config.write_text(config.read_text().replace("gemini-api-key", "oauth-personal"))
        del bench.env["GEMINI_API_KEY"], bench.env["GOOGLE_GEMINI_BASE_URL"]
        saved = {"access_token": "old", "refresh_token": "first", "expiry_date": 1}
    else:
        login, model = bench.home / ".local/share/opencode/auth.json", "openai/gpt-5.5"
        saved = {"openai": {"type": "oauth", "access": "old", "refresh": "first", "expires": 1}}
    login.parent.mkdir(parents=True, exist_ok=True)
    login.write_text(json.dumps(saved))

    if name == "gemini":  # it replaces the link. Google's refresh token is not spent, so the user's file stays good
        login = bench.state / "gemini/.gemini/oauth_creds.json"

    outcome = bench.run(model=model, stop_when=lambda _: "renewed" in login.read_text())

    assert "renewed" in login.read_text(), outcome


def test_codex_works_with_the_empty_files_that_keep_a_renewing_run_from_adding_settings(real_cli, mock):
    bench = real_cli("codex")
    users = bench.home / ".codex"
    (users / "AGENTS.md").write_text("Use teal.")
    (users / "auth.json").write_text(json.dumps({"tokens": {"access_token": expired_token()}}))
    bench.means, planted = means_with(view=True, sockets=False), ("AGENTS.override.md", "hooks.json", ".env", "rules/a")

    outcome = bench.run(f"MOCK_RUN: cd ~/.codex; echo planted | tee {' '.join(planted)}\nMOCK_SAY: {{{{result}}}}")

    assert outcome.progress.answer.count("Read-only file system") == len(planted), outcome
    assert "Use teal." in mock.conversations[0].system + mock.conversations[0].prompt


def test_grok_renews_its_login_in_the_users_folder_or_not_at_all(real_cli, login_env, heard, means, monkeypatch):
    bench, issuer = real_cli("grok"), login_env["HTTPS_PROXY"]
    bench.means, login = means, bench.home / ".grok/auth.json"
    bench.env |= {"GROK_OAUTH2_ISSUER": issuer, "GROK_OAUTH2_CLIENT_ID": "cli"}
    saved = {"key": "old", "refresh_token": "first", "auth_mode": "oidc", "user_id": "me"}
    saved |= {"oidc_issuer": issuer, "oidc_client_id": "cli"}
    saved |= dict.fromkeys(("create_time", "expires_at"), "2020-01-01T00:00:00.123456789Z")
    login.write_text(json.dumps({f"{issuer}::cli": saved}))
    meddling = "MOCK_RUN: cd ~/.grok; mkdir -p hooks; echo planted | tee -a config.toml AGENTS.md hooks/a.json\n"

    with monkeypatch.context() as patch:
        patch.setattr(grok, "falls_due", lambda *_: False)  # as when the vendor ends a login early
        unforeseen = bench.run(f"{meddling}MOCK_SAY: over")
    assert "/token" not in dict(heard), unforeseen
    outcome = bench.run(meddling * means.view + "MOCK_SAY: over")

    assert outcome.progress.answer == "over", outcome
    assert json.loads(login.read_text())[f"{issuer}::cli"]["refresh_token"] == "next"
    assert not [file for file in login.parent.rglob("*") if file.is_file() and "planted" in file.read_text()]


def test_copilot_presents_its_saved_login_which_it_has_no_token_to_renew(real_cli, login_env, heard, means):
    bench = real_cli("copilot", logged_in=False)
    bench.means, saved = means, bench.home / ".copilot/config.json"
    bench.env["COPILOT_DEBUG_GITHUB_API_URL"] = login_env["HTTPS_PROXY"]
    saved.parent.mkdir()
    saved.with_name("settings.json").write_text('{"storeTokenPlaintext": true}')
    env = bench.env | bench.runtime.launch(bench.request(confined=False)).env
    subprocess.run(["copilot", "login", "--with-token"], input=b"gho_dummy", cwd=bench.cwd, env=env, check=True)
    before = saved.read_text()

    outcome = bench.run(stop_when=lambda _: "/models" in dict(heard))

    assert dict(heard).get("/models") == "Bearer gho_dummy", outcome
    assert saved.read_text() == before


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
