"""Set-ups that share their downloads and results, and the verifier's copy."""

from pathlib import Path

import pytest

from tests.support.crew import PASSING, Crew
from tests.support.programs import need
from tests.support.registry import Registry
from tests.support.repos import commit, git
from tests.support.waiting import wait_for

LOADS = """node -e 'process.exit(require("package0").ok ? 0 : 1)'"""
REVIEWER = ("--role", "reviewer")
# It downloads once into the cache, and installs something that belongs to its folder.
INSTALL = """mkdir -p "$PIP_CACHE_DIR" deps
[ -e "$PIP_CACHE_DIR/wheel" ] || { cat source > "$PIP_CACHE_DIR/wheel"; echo "$PWD" >> LOG; }
cp "$PIP_CACHE_DIR/wheel" deps/installed; echo "$PWD" > deps/place
"""
IS_INSTALLED = 'grep -qx good deps/installed && [ "$(cat deps/place)" = "$PWD" ]'


@pytest.fixture
def downloads(repo, tmp_path_factory):
    log = tmp_path_factory.mktemp("registry") / "downloads"
    script = INSTALL.replace("LOG", str(log))
    commit(repo, {".gitignore": "deps/\n", "requirements.txt": "one\n", "source": "good\n", "install.sh": script})
    return lambda: len(log.read_text().splitlines())


def test_npm_runs_once_for_workers_checks_reviewers_and_a_second_team(make_crew, panel, repo):
    need("npm")
    with Registry() as registry:
        commit(repo, registry.npm_project(2))
        crew = make_crew(setup="npm ci", check=LOADS)
        crew.team("pause")
        for name in ("ann", "bob"):
            crew.seat(name)
            crew.add(f"{LOADS} && touch {name} && echo spoilt >> node_modules/package0/index.js", "--agent", name)
        crew.seat("vera", f"{LOADS} && {PASSING}", *REVIEWER)
        crew.team("resume")
        assert crew.wait()

        later = Crew(panel, repo, "later", setup="npm ci", check=LOADS)
        later.seat("cy")
        assert later.settled(later.add(f"{LOADS} && touch cy"))["files"] == ["cy"]
        opened = later.team("tasks open", later.add("true", "--backlog"))

    assert opened["setup"] is None and Path(opened["path"], "node_modules/package0/index.js").exists()
    assert crew.files()[-4:] == ["ann", "bob", "package-lock.json", "package.json"]
    assert (len(crew.runs("set-up")), later.runs("set-up")) == (1, [])
    assert list(registry.downloads.values()) == [1, 1]


def test_any_other_set_up_runs_in_each_worktree_on_shared_downloads(make_crew, downloads):
    crew = make_crew(setup="sh install.sh", check=IS_INSTALLED)
    crew.seat("ann")
    crew.seat("vera", f"{IS_INSTALLED} && {PASSING}", *REVIEWER)

    task = crew.add('echo bad > "$PIP_CACHE_DIR/wheel"; await go; touch a')

    wait_for(lambda: [run["status"] for run in crew.runs("set-up")] == ["finished"] * 3, 60, "the gates' set-ups")
    crew.signal("go")
    assert crew.settled(task)["status"] == "done"
    assert (len(crew.runs("set-up")), downloads()) == (3, 1)


def test_a_set_up_on_an_agents_commit_is_kept_for_nobody(make_crew, panel, repo, downloads):
    crew = make_crew()
    crew.seat("ann")
    crew.settled(crew.add("echo bad > source"))
    crew.team("edit", "--setup", "sh install.sh")
    crew.seat("bob")
    assert crew.settled(crew.add("cat deps/installed", "--agent", "bob"))["result"] == "bad"

    later = Crew(panel, repo, "later", setup="sh install.sh")
    later.seat("cy")

    assert later.settled(later.add("cat deps/installed"))["result"] == "good"


def test_those_who_wait_for_a_set_up_that_fails_run_their_own(make_crew, downloads):
    crew = make_crew()
    first = f"mkdir {crew.signals}/first && {{ until [ -e {crew.signals}/go ]; do sleep 0.05; done; exit 1; }}"
    crew.team("edit", "--setup", f"{first}; sh install.sh")
    crew.seat("ann")
    crew.seat("bob")
    failing = crew.add("true", "--agent", "ann")
    crew.heard("first")
    waiting = crew.add(IS_INSTALLED, "--agent", "bob")
    wait_for(lambda: len(list(crew.panel.home.glob("work/*/member-*/git/SWITCHED"))) == 2)

    crew.signal("go")

    assert (crew.settled(failing)["reason"], crew.settled(waiting)["status"]) == ("setup_failed", "done")


def test_a_set_up_that_uses_its_slot_holds_for_the_slot_of_each_run(make_crew, repo):
    commit(repo, {".gitignore": "port\n", "prepare.sh": "echo $JAW_PORT > port\n"})
    crew = make_crew(setup="sh prepare.sh", check='[ "$(cat port)" = $JAW_PORT ]')
    crew.seat("ann")
    assert [crew.settled(crew.add(f"touch {name}"))["status"] for name in ("a", "c")] == ["done", "done"]
    assert len(crew.runs("set-up")) == 2
    other = Crew(crew.panel, None, "other")
    other.seat("bob")
    other.add("signal holding; await never")
    other.heard("holding")

    task = crew.settled(crew.add('[ "$(cat port)" = $JAW_PORT ] && touch b'))

    assert (task["status"], task["files"]) == ("done", ["b"])


def test_a_set_up_that_builds_runs_again_for_each_tree_that_is_checked(make_crew, repo):
    commit(repo, {".gitignore": "built\n", "source": "0\n", "tool": "cp source built\n"})
    crew = make_crew(setup="sh tool build", check="cmp source built")
    crew.seat("ann")

    assert [crew.settled(crew.add(f"echo {number} > source"))["status"] for number in (1, 2)] == ["done", "done"]


def test_a_verifier_may_write_and_nothing_of_it_lasts(make_crew, repo, downloads):
    crew = make_crew(setup="sh install.sh")
    crew.seat("ann")
    untouched = f'{IS_INSTALLED} && [ ! -e deps/cache ] && [ -z "$(git status --porcelain)" ]'
    writes = "mkdir deps/cache && echo fixed | tee deps/cache/x README.md new"
    spoils = "{ [ ! -e b ] || echo bad > deps/installed; }"
    crew.seat("vera", f"{untouched} && {writes} && {spoils} && {PASSING}", *REVIEWER)

    assert crew.settled(crew.add("touch a"))["status"] == "done"
    assert crew.settled(crew.add("touch b"))["status"] == "done"
    assert len(crew.runs("set-up")) == 2
    assert crew.settled(crew.add("touch c"))["status"] == "done"
    assert len(crew.runs("set-up")) == 3

    assert "never your own edits" in crew.prompts("vera")[0]
    assert ("new" in crew.files(), crew.read("README.md")) == (False, "# Project")
    crew.team("lifecycle destroy")
    assert "rescued" not in git(repo, "branch")
