"""The package works on the newest Python of conda-forge, for a user who is not root.

That build is made to run on old systems, so it lacks calls that the machine's own Python has.
"""

import json
import os
import tempfile
from pathlib import Path

import psutil
import pytest

from tests.installation.packaging import CACHE, copy_source, git_url, install, run
from tests.support.crew import PASSING, Crew, gates_of
from tests.support.panel import Panel
from tests.support.programs import need
from tests.support.repos import make_repo

USER_WITHOUT_AN_ACCOUNT = 54321


@pytest.fixture
def folder():
    """Not `tmp_path`, which lies in a folder that no other user may enter."""
    with tempfile.TemporaryDirectory(prefix="jaw-conda-") as folder:
        yield Path(folder).resolve()


@pytest.fixture
def installed(folder, monkeypatch):
    """The `bin` folder. As for a user, the libraries are the newest that fit: the pinned ones may predate this Python.

    Files are copied, not linked from the caches, since they may get another owner.
    """
    micromamba, prefix = need("micromamba"), folder / "conda"
    monkeypatch.setenv("MAMBA_REGISTER_ENVS", "false")  # or it would be listed in the developer's ~/.conda
    options = ["--yes", "--always-copy", "--root-prefix", CACHE / "conda", "--prefix", prefix]
    run(micromamba, "create", *options, "--override-channels", "--channel", "conda-forge", "python", cwd=folder)
    install(git_url(copy_source(folder / "source")), prefix / "bin/python", "--link-mode", "copy")
    return prefix / "bin"


@pytest.fixture
def repo(folder):
    return make_repo(folder / "project")


@pytest.fixture
def panel(folder, installed, repo):
    user = USER_WITHOUT_AN_ACCOUNT if os.geteuid() == 0 else None
    panel = Panel(folder / "panel", program=installed / "jaw", fresh=True, user=user)
    for name in ("jaw", "python", "python3"):
        (panel.bin / name).unlink()
        (panel.bin / name).symlink_to(installed / name)
    if user:
        run("chown", "-hR", f"{user}:{user}", folder, cwd=folder)
    try:
        yield panel.start()
    finally:
        panel.stop()


@pytest.mark.timeout(600)
def test_an_ordinary_user_dispatches_and_merges_on_condas_newest_python(panel, repo):
    assert psutil.Process(panel.process.pid).uids().effective != 0
    findings = {finding["name"]: finding for finding in json.loads(panel.jaw("doctor", "--json", check=False).stdout)}
    assert findings["runs"]["ok"], findings["runs"]

    crew = Crew(panel, repo, check="test -s answer.txt")
    script = f"sh -c 'jaw team status {crew.name} > /dev/null && id -u > answer.txt'"
    panel.jaw("employee", "add", "ann", "--command", script)
    panel.jaw("employee", "add", "vera", "--command", f"sh -c '{PASSING}'")
    crew.team("spawn", "vera", "--role", "reviewer")
    task = panel.json("dispatch", "--agent", "ann", "--task", "Say who you are", cwd=repo)
    crew.team("merge")

    assert gates_of(task) == [("checks", "pass"), ("v1", "pass"), ("merge", "pass")]
    assert int((repo / "answer.txt").read_text()) == (os.geteuid() or USER_WITHOUT_AN_ACCOUNT)
    owner = panel.logged_in()
    for page in ("/teams/crew/", f"/teams/crew/tasks/{task['id']}/", "/admin/", "/admin/tasks_app/task/"):
        assert owner.get(page).status_code == 200, page
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    tools = panel.api("POST", "/mcp", listing, headers={"Accept": "application/json, text/event-stream"})
    assert tools.json()["result"]["tools"]
    assert panel.log == ""
