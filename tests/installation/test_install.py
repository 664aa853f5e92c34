"""The package works when installed outside the checkout, with only the libraries that it declares."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.programs import CHECKOUT
from tests.support.repos import git

UV = Path(sys.executable).with_name("uv")


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def source(tmp_path):
    """The working tree as a repository of its own, holding only what git would keep."""
    folder = tmp_path / "source"
    shutil.copytree(CHECKOUT, folder, ignore=shutil.ignore_patterns(".?*", "__pycache__"))
    shutil.copy(CHECKOUT / ".gitignore", folder)
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "All of it")
    return folder


def wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=source)
    return shutil.move(next(source.glob("dist/*.whl")), source.parent)


def git_url(source):
    return f"git+{source.as_uri()}"


@pytest.mark.timeout(600)
@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_package_serves_and_dispatches(package, source, tmp_path, make_panel, repo):
    venv = tmp_path / "venv"
    run(UV, "venv", "--python", sys.executable, venv, cwd=tmp_path)
    pins = ["--constraints", CHECKOUT / "requirements.txt", "--cache-dir", CHECKOUT / ".panel_cache/uv"]
    run(UV, "pip", "install", "--python", venv, *pins, package(source), cwd=tmp_path)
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
