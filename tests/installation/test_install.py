"""The package works when installed outside the checkout, with only the libraries that it declares."""

import re
import shutil
import sys

import pytest

from tests.installation.packaging import UV, copy_source, git_url, install, run
from tests.support.programs import CHECKOUT
from tests.support.repos import git


@pytest.fixture
def source(tmp_path):
    return copy_source(tmp_path / "source")


def wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=source)
    return shutil.move(next(source.glob("dist/*.whl")), source.parent)


@pytest.mark.timeout(600)
@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_package_serves_and_dispatches(package, source, tmp_path, make_panel, repo):
    venv = tmp_path / "venv"
    run(UV, "venv", "--python", sys.executable, venv, cwd=tmp_path)
    install(package(source), venv / "bin/python", "--constraints", CHECKOUT / "requirements.txt")
    shutil.rmtree(source)

    panel = make_panel(program=venv / "bin/jaw", fresh=True)

    owner = panel.logged_in()
    board = owner.get("/teams/scratch/")
    assets = re.findall(r'(?:src|href)="(/static/[^"]+)"', board.text)
    assert assets
    assert {owner.get(asset).status_code for asset in assets} == {200}
    assert panel.json("template", "list")
    assert panel.api("POST", "/mcp", {}, token=None).status_code in (401, 403)

    program = "sh -c 'cat > prompt.txt; jaw employee list > /dev/null && echo TASK_DONE: saved'"
    panel.jaw("employee", "add", "Scribe", "--runtime", "command", "--command", program)
    task = panel.json("dispatch", "--agent", "Scribe", "--task", "Save your prompt", cwd=repo)
    assert task["status"] == "done"
    assert "TASK_DONE" in git(repo, "show", f"{task['commit']}:prompt.txt")
