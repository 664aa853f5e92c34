import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.employees.runtimes.bench import Bench
from tests.support.agent_clis import cli_env, pinned_bin, pinned_grok, pinned_path
from tests.support.machines import keep_runs_as
from tests.support.mock_model import MockModel


@pytest.fixture
def mock():
    with MockModel() as server:
        yield server


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    """Copilot unpacks 235 MB into a new cache folder."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def real_cli(tmp_path, mock, shared_cache):
    """Makes a Bench for a pinned CLI that talks to the mock. `name` is a runtime, or the command of an ACP agent."""

    def make(name, *, logged_in=True):
        program = name.split()[0]
        if not (pinned_grok() if program == "grok" else pinned_bin()):
            pytest.skip("needs the pinned agent CLIs, which `scripts/test --full` installs")
        bench = Bench(tmp_path, "acp", name) if " " in name else Bench(tmp_path, name)
        bench.cache = shared_cache
        # Whatever else a CLI would fetch goes to the mock too, which refuses it.
        bench.env |= {"PATH": pinned_path(), "HTTPS_PROXY": mock.url, "NO_PROXY": "127.0.0.1"}
        if logged_in:
            bench.env |= cli_env(program, mock.url, Path(bench.home))
        return bench

    return make


@pytest.fixture(params=["root", "ordinary"])
def either_user(request, monkeypatch):
    return keep_runs_as(request.param, monkeypatch)


class ToolServer(BaseHTTPRequestHandler):
    """An MCP server with one tool, which notes the token of each caller."""

    def do_POST(self):
        call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        results = {
            "initialize": {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "jaw", "version": "1"},
            },
            "tools/list": {"tools": [{"name": "whoami", "description": "Who?", "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": [{"type": "text", "text": "you are known"}]},
        }
        if call["method"] == "tools/call":
            self.server.callers.append(self.headers["Authorization"])
        known = call["method"] in results
        reply = {"result": results[call["method"]]} if known else {"error": {"code": -32601, "message": "Unknown"}}
        body = json.dumps({"jsonrpc": "2.0", "id": call["id"], **reply}).encode() if "id" in call else b""
        self.send_response(200 if body else 202)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.send_error(405)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def tools():
    with ThreadingHTTPServer(("127.0.0.1", 0), ToolServer) as server:
        server.url, server.callers = f"http://127.0.0.1:{server.server_port}/mcp", []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
