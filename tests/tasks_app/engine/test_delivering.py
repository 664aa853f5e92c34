"""Delivering a task to a branch of its own, a remote and a pull request."""

import pytest

from tests.support.crew import FOLLOWING
from tests.support.git_servers import over_http, over_ssh
from tests.support.repos import commit, git
from tests.tasks_app.engine.test_way_out import B_NEEDS_A, finish, hook

URL = "https://example.com/pull/1"


@pytest.fixture
def crew(make_crew):
    crew = make_crew(check=B_NEEDS_A)
    crew.seat("ann", FOLLOWING)
    return crew


@pytest.fixture
def origin(crew, tmp_path):
    git(tmp_path, "clone", "--bare", crew.repo, bare := tmp_path / "origin.git")
    git(crew.repo, "remote", "add", "origin", bare)
    return bare


@pytest.fixture
def gh(crew, tmp_path):
    """A stand-in that writes down how it was called."""
    hook(crew, "gh", f'{{ echo "$@"; cat; }} > {tmp_path}/gh-$2; echo {URL}', crew.panel.bin)
    return lambda verb: (tmp_path / f"gh-{verb}").read_text()


def subjects(repository, revisions):
    return git(repository, "log", "--reverse", "--format=%s", revisions).splitlines()


def push_from_elsewhere(origin, branch, name):
    git(origin.parent, "clone", "--branch", branch, origin, other := origin.parent / name)
    commit(other, {name: ""}, name)
    git(other, "push")


@pytest.mark.parametrize("server", [over_ssh, over_http])
def test_deliver_correct_deliver_is_one_branch_and_one_pull_request(crew, origin, gh, server):
    [task] = finish(crew, hey="touch a; echo TASK_DONE: Add a")
    with server(origin) as (url, settings):
        for name, value in (settings | {"remote.origin.url": url}).items():
            git(crew.repo, "config", name, value)
        first = crew.team("deliver", task, "--pr")
        assert f"Commit `{first['commit'][:10]}` on `task-1-add-a`" in gh("create")
        crew.reply(task, "echo fixed > a; echo TASK_DONE: Add a, with its text")

        second = crew.team("deliver", task)

    assert (second["branch"], second["url"]) == (first["branch"], URL)
    assert subjects(origin, f"main..{first['branch']}") == ["Add a", "Add a, with its text"]
    assert git(origin, "rev-parse", f"{first['branch']}^") == first["commit"]
    assert URL in gh("edit") and second["commit"][:10] in gh("edit")
    assert "hey" not in gh("create") + gh("edit")
    assert crew.task(task)["delivery"] == {name: second[name] for name in ("branch", "commit", "url", "needed")}


def test_a_task_that_imports_anothers_file_is_delivered_with_it(crew):
    _, a, _, b = finish(crew, X="touch x", A="touch a", Y="touch y", B="touch b")
    said = crew.panel.jaw("team", "deliver", "crew", b, "--branch", "b").stdout
    assert (crew.log("b"), f"also carries #{a}," in said) == (["A", "B"], True)
    assert "The check passed on that commit's files" in crew.task(b)["receipt"]


def test_no_branch_is_made_while_the_task_that_it_imports_is_open_again(crew):
    a, b = finish(crew, A="touch a", B="touch b")
    crew.team("tasks reply", a, "DO: await never")
    assert f"#{a} cannot go yet" in crew.refusal("deliver", b, "--branch", "b")
    assert git(crew.repo, "branch", "--list", "b") == ""


@pytest.mark.parametrize("delivered_before", [False, True])
def test_a_push_publishes_none_of_the_users_own_commits(crew, origin, delivered_before):
    private = commit(crew.repo, {"private": "draft\n"}, "Private")
    [task] = finish(crew, A="touch a")
    if delivered_before:
        crew.team("deliver", task, "--branch", "a")

    delivered = crew.team("deliver", task, "--branch", "a", "--push")

    assert (subjects(origin, "main..a"), "leaves them out" in delivered["note"]) == (["A"], True)
    assert git(origin, "cat-file", "-t", private, check=False) == ""


def test_a_task_that_needs_an_unpushed_commit_is_not_pushed(crew, origin):
    commit(crew.repo, {"a": ""}, "Private")
    [task] = finish(crew, B="touch b")
    assert "The check fails" in crew.refusal("deliver", task, "--push")
    assert git(origin, "branch", "--format=%(refname:short)") == "main"


def test_it_builds_on_what_others_have_pushed_and_forces_nothing(crew, origin):
    [task] = finish(crew, A="touch a")
    push_from_elsewhere(origin, "main", "theirs")
    assert "behind" in crew.team("deliver", task, "--branch", "a", "--push")["note"]
    push_from_elsewhere(origin, "a", "review")
    crew.reply(task, "touch more")

    crew.team("deliver", task)

    assert subjects(origin, "a")[1:] == ["theirs", "A", "review", "Add more"]
    git(origin, "branch", "--force", "a", "main")
    push_from_elsewhere(origin, "a", "rewritten")
    assert "nothing is forced" in crew.refusal("deliver", task)


def test_a_refusal_of_the_users_pre_push_hook_is_shown(crew, origin):
    [task] = finish(crew, A="touch a")
    hook(crew, "pre-push", 'echo "no pushes to $1 from $PWD"; exit 1')
    assert f"no pushes to origin from {crew.repo}" in crew.refusal("deliver", task, "--branch", "a", "--push")
    assert git(origin, "branch", "--list", "a") == ""

    hook(crew, "pre-push", "true")
    crew.team("deliver", task, "--push")
    assert subjects(origin, "main..a") == ["A"]


def test_a_delivered_task_that_was_squashed_into_the_target_is_not_merged_again(crew):
    task, _ = finish(crew, A="touch a", Other="touch other")
    crew.team("deliver", task, "--branch", "a")
    git(crew.repo, "merge", "--squash", "a")
    git(crew.repo, "commit", "--message", "A (#1)")

    assert crew.team("merge")["tasks"] == 1
    assert crew.log() == ["A (#1)", "Other"]


@pytest.mark.parametrize("branch", ["main", "jaw/crew/x", "two words", "-f", "mine"])
def test_a_branch_that_is_not_the_tasks_to_take_is_refused(crew, branch):
    [task] = finish(crew, A="touch a")
    git(crew.repo, "branch", "mine")
    assert "branch" in crew.refusal("deliver", task, f"--branch={branch}")
    assert crew.log() == crew.log("mine") == []


def test_a_task_that_conflicts_with_the_target_is_not_delivered_over_the_users_commit(crew):
    task, apart = finish(crew, A="echo team > README.md", Apart="touch apart")
    crew.team("pause")
    commit(crew.repo, {"README.md": "user\n"}, "Mine")
    assert "conflicts with main in README.md" in crew.refusal("deliver", task, "--branch", "a")
    crew.team("deliver", apart, "--branch", "apart")
    assert crew.log("apart") == ["Mine", "Apart"]


def test_corrections_outlast_the_merge_of_a_branch_that_lacks_them(crew):
    [task] = finish(crew, A="echo one > a; echo debug > debug; echo 1 > edited")
    crew.team("deliver", task, "--branch", "a")
    crew.reply(task, "rm debug; echo two > a; echo TASK_DONE: Tidy up")
    git(crew.repo, "merge", "--squash", "a")
    git(crew.repo, "commit", "--message", "A (#1)")
    commit(crew.repo, {"edited": "2\n"}, "Mine")

    assert "has been merged" in crew.refusal("deliver", task)
    crew.team("deliver", task, "--branch", "rest")
    assert crew.log("rest") == ["A (#1)", "Mine", "Tidy up"]
    assert (crew.files("rest"), crew.read("a", "rest")) == (["README.md", "a", "edited"], "two")
    assert (crew.read("edited"), len(crew.team("tasks list"))) == ("2", 1)


def test_a_task_that_is_merged_in_part_is_reverted_whole(crew):
    [task] = finish(crew, A="touch a")
    crew.team("deliver", task, "--branch", "a")
    crew.reply(task, "echo more > more")
    git(crew.repo, "merge", "a")
    crew.settled(crew.team("tasks revert", task)["id"])
    crew.team("merge")
    assert crew.files("main") == ["README.md"]


def test_delivering_again_follows_what_became_of_the_tasks_that_it_carries(crew, origin):
    [a] = finish(crew, A="touch a")
    c = crew.settled(crew.add("touch c", "--depends-on", a, title="C"))["id"]
    crew.team("deliver", c, "--branch", "c")
    crew.reply(a, "echo fixed > a")

    crew.team("deliver", c)
    assert crew.read("a", "c") == "fixed"

    crew.team("tasks revert", a)
    assert "discarded" in crew.refusal("deliver", c, "--push")


def test_a_branch_with_the_users_own_commit_is_never_made_anew(crew, origin):
    commit(crew.repo, {"private": "draft\n"}, "Private")
    [task] = finish(crew, A="touch a")
    crew.team("deliver", task, "--branch", "a")
    git(crew.repo, "switch", "a")
    commit(crew.repo, {"polish": "1\n"}, "Polish")
    git(crew.repo, "switch", "main")
    crew.team("deliver", task)

    assert "not published" in crew.refusal("deliver", task, "--push")
    assert crew.log("a") == ["Private", "A", "Polish"]
