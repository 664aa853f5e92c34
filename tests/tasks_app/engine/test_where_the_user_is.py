"""A check gives the answer that it would give in the user's checkout, on their branch and in their folder."""

import json
import venv

import pytest

from tests.support.crew import PASSING, Crew, gates_of
from tests.support.repos import commit, git


def dispatch(crew, script, cwd, **options):
    return crew.panel.jaw("dispatch", "--agent", "ann", "--task", f"DO: {script}", "--json", cwd=cwd, **options)


def test_a_dispatch_on_a_new_branch_meets_the_gates_of_the_repositorys_team(make_crew):
    compares = "git merge-base main HEAD && git diff --name-only origin/main...HEAD"
    stamp = '"$XDG_CACHE_HOME-set-up"'
    crew = make_crew(setup=f"touch {stamp}", check=f"test -e {stamp} && {compares}", auto_merge=True)
    crew.hire("ann")
    crew.seat("vera", PASSING, "--role", "reviewer")
    git(crew.repo, "update-ref", "refs/remotes/origin/main", "main")
    git(crew.repo, "pack-refs", "--all")
    git(crew.repo, "switch", "-c", "work/x")

    done = dispatch(crew, "touch a", crew.repo)

    crew.name = json.loads(done.stdout)["team"]
    task = crew.task(1)
    assert gates_of(task) == [("checks", "pass"), ("v1", "pass"), ("merge", "pass")]
    assert (task["gates"][0]["text"].split()[1:], crew.files("work/x")) == (["a"], ["README.md"])
    assert "settings and reviewers from crew" in done.stderr


def test_a_check_of_what_the_last_commit_changed_sees_every_round(make_crew):
    crew = make_crew(check="! git diff --name-only HEAD^ | grep broken", max_rounds=2)
    crew.seat("ann")
    task = crew.settled(crew.add("first_time && touch broken || touch other"))
    assert gates_of(task) == [("checks", "fail")] * 2


def test_a_team_made_in_a_subfolder_works_there(panel, repo):
    commit(repo, {"packages/it's billing/here": "", "docs/page": ""})
    crew = Crew(panel, repo / "packages/it's billing", check="test -e here")
    crew.hire("ann")

    dispatch(crew, "touch a", repo / "docs")

    [prompt] = crew.prompts("ann")
    assert "works in the folder packages/it's billing" in prompt and "asked from the folder docs" in prompt
    assert crew.team("edit", "--workdir", ".")["workdir"] in ("", None)
    assert "leaves the repository" in crew.refusal("edit", "--workdir", "../x")


def test_each_package_of_a_repository_meets_its_own_teams_check_on_any_branch(panel, repo, tmp_path):
    commit(repo, {"billing/a": "", "web/src/b": "", "docs/c": "", ".gitignore": "drafts\n"})
    (repo / "drafts").mkdir()
    git(repo, "worktree", "add", other := tmp_path / "x")
    panel.jaw("employee", "add", "ann", "--runtime", "command", "--command", "true")

    def placed(cwd, *flags):
        done = panel.jaw("dispatch", "--agent", "ann", "--task", "Go", "--no-wait", "--json", *flags, cwd=cwd)
        task = json.loads(done.stdout)
        path = f"/api/teams/{task['team']}"
        notes = panel.api("GET", f"{path}/tasks/{task['id']}").json()["notes"]
        return panel.api("GET", path).json()["check"], done.stderr + str(notes)

    assert not placed(other)[0]
    for name in ("billing", "web"):
        assert f"in its folder {name}," in panel.jaw("team", "init", name, "--check", name, cwd=repo / name).stdout

    folders = (repo / "web/src", other / "web/src", other / "billing", other / "web")
    assert [placed(folder)[0] for folder in folders] == ["web", "web", "billing", "web"]
    assert len(panel.json("team", "list")) == 6  # with scratch
    assert "has no check, although billing has one" in placed(other)[1]
    assert "check in billing, not in this folder" in placed(repo / "docs")[1]
    assert "Nothing in this folder is committed" in placed(repo / "drafts")[1]
    assert "asked from the folder web/src" in placed(other / "web/src", "--team", "web")[1]


def test_a_layout_that_is_no_checkout_never_falls_silently_to_an_empty_folder(crew, tmp_path):
    crew.hire("ann")
    git(tmp_path, "clone", "--bare", crew.repo, bare := tmp_path / "bare.git")
    (other := tmp_path / "other/src").mkdir(parents=True)
    (other.parent / ".jj").mkdir()
    for folder in (bare, crew.repo / ".git/refs", other):
        made = crew.panel.jaw("team", "init", "new", cwd=folder, check=False)
        for refused in (made, dispatch(crew, "true", folder, check=False)):
            assert (refused.returncode, "no git checkout" in refused.stderr) == (1, True)

    assert "starts in an empty folder" in dispatch(crew, "true", tmp_path).stderr
    mistyped = crew.panel.api("POST", "/api/dispatch", {"agent": "ann", "task": "Go", "cwd": f"{crew.repo}s"})
    assert (mistyped.status_code, "finds no folder" in mistyped.text) == (400, True)


# The two ways in which installers make a project editable.
FINDER = """import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {!r}) if name == "shop" else None
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("by", ["folder", "finder"])
def test_a_check_and_a_verifier_of_an_editable_install_run_on_the_tasks_code(make_crew, repo, by):
    commit(repo, {".gitignore": ".venv\n", "src/shop/__init__.py": "", "src/shop/cart.py": "TOTAL = 1\n"})
    venv.create(repo / ".venv", symlinks=True)
    [site] = repo.glob(".venv/lib/*/site-packages")
    (site / "shop_finder.py").write_text(FINDER.format(str(repo / "src/shop/__init__.py")))
    (site / "shop.pth").write_text(f"{repo}/src\n" if by == "folder" else "import shop_finder\n")
    crew = make_crew(check=f"{repo}/.venv/bin/python -c 'from shop import cart; assert cart.TOTAL'", max_rounds=1)
    crew.seat("ann")
    judges = f"{repo}/.venv/bin/python -c 'from shop import cart; assert cart.TOTAL == 2' && {PASSING}"
    crew.seat("vera", judges, "--role", "reviewer")

    tasks = [crew.settled(crew.add(f"echo TOTAL = {total} > src/shop/cart.py")) for total in (0, 2)]

    assert [task["status"] for task in tasks] == ["failed", "done"]
