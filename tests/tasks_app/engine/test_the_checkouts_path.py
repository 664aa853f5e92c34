"""What tools have filed under the checkout's path holds in a run, and a check never finds the checkout's code there."""

import subprocess
import sys
import venv

import pytest

from employees.runs.trust import Trust
from tests.support.crew import Crew, gates_of
from tests.support.machines import means_with, without_namespaces
from tests.support.programs import need
from tests.support.repos import commit, git, make_repo


def as_the_user(panel, folder, *command):
    subprocess.run(command, cwd=folder, env=panel.env, check=True, capture_output=True)


def test_what_direnv_and_git_keep_for_the_checkout_holds_for_set_up_agent_and_check(panel, repo):
    (panel.bin / "direnv").symlink_to(need("direnv"))
    commit(repo, {".envrc": "export SHOP=$(greeting)\n", "refused/.envrc": "export SHOP=no\n"})
    (panel.user_home / ".config/direnv").mkdir(parents=True)
    (panel.user_home / ".config/direnv/direnvrc").write_text("greeting() { echo open; }")
    (panel.user_home / "work.git").write_text("[shop]\nowner = me\n")
    with (panel.user_home / ".gitconfig").open("a") as config:
        config.write(f'\n[includeIf "gitdir:{repo.parent}/"]\npath = work.git\n')
    as_the_user(panel, repo, "direnv", "allow")
    asks = "direnv exec . printenv SHOP | grep -x open && ! direnv exec refused true && git config shop.owner"
    crew = Crew(panel, repo, setup=asks, check=asks)
    crew.seat("ann")

    task = crew.settled(crew.add(f"echo 'export MORE=1' >> .envrc; {asks} > heard"))

    assert (task["status"], crew.read("heard")) == ("done", "me"), task


def test_a_linked_worktree_has_the_git_settings_of_its_repositorys_path(repo, tmp_path):
    git(repo, "worktree", "add", linked := tmp_path / "elsewhere")
    (config := tmp_path / "gitconfig").write_text(f'[includeIf "gitdir:{repo}/"]\npath = work.git\n')
    Trust({"HOME": str(tmp_path), "GIT_CONFIG_GLOBAL": str(config)}, linked, tmp_path / "tree", tmp_path).carry_over()
    assert f'"gitdir:{tmp_path}/tree/"' in config.read_text()


def test_a_check_with_no_set_up_runs_at_the_checkouts_own_path(panel, repo, tmp_path):
    means_with(view=True, sockets=False)
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", make_repo(tmp_path / "library"), "library")
    commit(repo, {"price": "1\n", ".gitignore": "other\n"})
    git(repo, "worktree", "add", "other")
    state = panel.user_home / ".tool"
    state.write_text(f"{repo}\n")
    history = "git cat-file -e main:price && git -C library cat-file -e HEAD && git status -s --ignored"
    history += " && touch new && git add new && git commit -qm new"
    crew = Crew(panel, repo, check=f'grep -x "$(pwd -P)" ~/.tool && {history} && grep 2 price', readable=state)
    crew.seat("ann")

    task = crew.settled(crew.add("echo 2 > price"))

    assert gates_of(task) == [("checks", "pass"), ("merge", "pass")], task
    assert task["gates"][0]["text"].split() == [str(repo), "2"]
    assert (git(repo, "status", "--short"), (repo / "price").read_text()) == ("", "1\n")


@pytest.fixture
def linked_project(repo):
    """Installed from the checkout in two languages. Returns a check that passes on the checkout's code."""
    files = {".gitignore": ".venv\nnode_modules\n", "src/shop.py": "TOTAL = 1\n", "web/index.js": "exports.total = 1\n"}
    commit(repo, files)
    venv.create(repo / ".venv", symlinks=True)
    next(repo.glob(".venv/lib/*/site-packages")).joinpath("shop.pth").write_text(f"{repo}/src\n")
    (repo / "node_modules").mkdir()
    (repo / "node_modules/web").symlink_to("../web")  # as npm's workspaces and `npm link` do
    python = f"{repo}/.venv/bin/python -I -c 'import shop; assert shop.TOTAL'"
    return f"{python} && node -e 'assert(require(\"web\").total)'"


def test_an_isolated_python_and_a_linked_package_get_the_tasks_code(panel, repo, linked_project):
    means_with(view=True, sockets=False)
    need("node")
    crew = Crew(panel, repo, setup=f"ln -sfn {repo}/node_modules node_modules", check=linked_project, max_rounds=1)
    crew.seat("ann")
    edits = ("echo TOTAL = 0 > src/shop.py", "echo exports.total = 0 > web/index.js", "echo TOTAL = 2 > src/shop.py")

    assert [crew.settled(crew.add(edit))["status"] for edit in edits] == ["failed", "failed", "done"]


@pytest.mark.skipif(sys.platform != "linux", reason="plays a Linux without namespaces")
def test_with_no_namespaces_such_a_check_blocks_and_names_the_cause(make_panel, tmp_path, repo, linked_project):
    panel = make_panel(start=False)
    without_namespaces(panel, tmp_path).start()
    crew = Crew(panel, repo, check=linked_project)
    crew.seat("ann")

    task = crew.until(crew.add("echo TOTAL = 0 > src/shop.py"), reason="check_red")

    assert [run["confinement"].startswith("landlock") for run in crew.runs("ann")] == [True]
    assert f"The check asked for a file under {repo}." in task["gates"][-1]["text"]
    assert "sudo sysctl -w " in panel.jaw("doctor", check=False).stdout
