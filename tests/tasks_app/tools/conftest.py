import json
import shlex
import sys

import pytest

from tests.support.waiting import wait_for

# Hands its token to the test, then stays until told to end, so that the test can call tools as a live run.
LENDER = """
import os, pathlib, sys, time
folder = pathlib.Path(sys.argv[1])
(folder / "draft").write_text(os.environ["JAW_TOKEN"])
(folder / "draft").rename(folder / "token")
while not (folder / "end").exists():
    time.sleep(0.02)
print((folder / "end").read_text())
"""


class Client:
    def __init__(self, panel, token):
        self.panel, self.token = panel, token

    def post(self, method, **params):
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        headers = {"Accept": "application/json, text/event-stream"}
        return self.panel.api("POST", "/mcp", body, token=self.token, headers=headers)

    def tools(self):
        return {tool["name"]: tool for tool in self.post("tools/list").json()["result"]["tools"]}

    def raw(self, tool, /, **arguments):
        result = self.post("tools/call", name=tool, arguments=arguments).json()["result"]
        return result.get("isError", False), [block["text"] for block in result["content"]]

    def __call__(self, tool, /, **arguments):
        failed, texts = self.raw(tool, **arguments)
        assert not failed, texts
        return json.loads(texts[0])

    def refusal(self, tool, /, **arguments):
        failed, texts = self.raw(tool, **arguments)
        assert failed, texts
        return texts[0]


@pytest.fixture
def boss(shared_panel):
    return Client(shared_panel, shared_panel.token)


@pytest.fixture
def team(boss, tmp_path):
    name = boss("create_team", name=tmp_path.name)["name"]
    yield name
    boss.panel.jaw("team", "lifecycle", "shutdown", name)


@pytest.fixture
def live_run(boss, team, tmp_path):
    """Seats a member and gives it a task. Returns a client with that run's token; `.end(text)` lets the run end."""

    def live_run(name, role):
        folder, employee = tmp_path / name, f"{team}-{name}"
        folder.mkdir()
        command = shlex.join([sys.executable, "-c", LENDER, str(folder)])
        boss.panel.jaw("employee", "add", employee, "--command", command, "--writable", folder)
        boss("spawn", team=team, name=name, role=role, employee=employee)
        task = boss("create_tasks", team=team, tasks=[{"title": f"For {name}", "agent": name}])["tasks"][0]
        wait_for((folder / "token").exists)
        client = Client(boss.panel, (folder / "token").read_text())

        def end(text):
            (folder / "last").write_text(text)
            (folder / "last").rename(folder / "end")

        client.task, client.end = task["id"], end
        return client

    return live_run
