"""Encrypted files, submodules and the injected instructions, through a whole task."""

import subprocess
from pathlib import Path

import pytest

from tests.support.crew import FOLLOWING
from tests.support.programs import need
from tests.support.repos import commit, git
from tests.support.waiting import wait_for


def test_a_secret_waits_for_its_key_and_lands_encrypted(crew, repo, tmp_path):
    program = need("git-crypt")
    commit(repo, {".gitattributes": "*.key filter=git-crypt\n"})
    crew.seat("ann")
    task = crew.settled(crew.add("first_time && echo hunter2 > new.key; cat new.key"))
    assert (task["status"], task["reason"]) == ("blocked", "workspace")
    assert "new.key would be saved unencrypted" in task["detail"]

    subprocess.run([program, "init"], cwd=repo, check=True, capture_output=True)
    crew.team("tasks retry", task["id"])

    assert crew.wait()
    stored = subprocess.run(["git", "show", f"{crew.integration}:new.key"], cwd=repo, check=True, capture_output=True)
    assert stored.stdout.startswith(b"\0GITCRYPT")
    assert git(repo, "cat-file", "--filters", f"{crew.integration}:new.key") == "hunter2"


@pytest.mark.parametrize("has_copy", [True, False])
def test_edits_in_a_submodule_are_told_on_the_task(crew, repo, tmp_path, has_copy):
    git(tmp_path, "clone", repo, "library")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "library", "lib")
    commit(repo, {})
    if not has_copy:
        git(repo, "submodule", "deinit", "lib")
    crew.seat("ann")

    task = crew.settled(crew.add("echo edited > lib/README.md"))

    [note] = task["notes"]
    assert (task["reason"], crew.team("tasks retry", task["id"])["status"]) == ("left_out", "done")
    assert "submodule `lib` is not merged" in note["text"]
    place = note["text"].split("`")[3]
    kept = git(repo / "lib", "show", f"{place}:README.md") if has_copy else (repo / place / "README.md").read_text()
    assert kept.strip() == "edited"
    assert crew.settled(crew.add("echo b > b"))["notes"] == []


def test_a_scratch_task_can_write_its_own_instructions_file(panel):
    panel.jaw("employee", "add", "ann", "--runtime", "command", "--command", "sh -c 'echo Mine > AGENTS.md'")
    panel.jaw("dispatch", "--agent", "ann", "--task", "Write AGENTS.md")
    assert [file.read_text() for file in panel.home.glob("artifacts/*/AGENTS.md")] == ["Mine\n"]


def test_an_outward_link_goes_back_to_its_author_and_then_to_the_owner(crew):
    crew.seat("ann", "touch work; if first_time; then ln -s /usr outward; else test -L outward; fi")
    task = crew.settled(crew.add())
    assert (task["reason"], task["rounds"], task["files"]) == ("left_out", 0, ["work"])
    assert "`outward` is a link" in crew.prompts("ann")[1]

    crew.team("edit", "--allow-bulk")

    assert crew.task(task["id"])["reason"] == "left_out"
    assert (crew.reply(task["id"], "true")["status"], crew.files()) == ("done", ["README.md", "outward", "work"])


def test_what_the_set_up_links_or_writes_is_nobodys_edit_but_an_edit_to_a_copied_file_is(make_crew, repo):
    commit(repo, {".gitignore": "node_modules/\n.env\n"})
    (repo / ".env").write_text("KEY=1\n")
    crew = make_crew(setup=f"ln -s {repo}/node_modules node_modules; echo PORT=2 >> .env", copy=".env", check="true")
    crew.seat("ann")
    assert crew.settled(crew.add("touch a"))["status"] == "done"

    task = crew.settled(crew.add("test -L node_modules && echo NEW=3 >> .env"))

    assert (task["reason"], "copied file `.env`" in task["detail"]) == ("left_out", True)
    assert crew.files() == [".gitignore", "README.md", "a"]


def test_what_is_left_out_waits_for_the_owner_however_the_task_is_handed_in(make_crew, repo):
    (repo / ".env").write_text("KEY=1\n")
    crew = make_crew(copy=".env")
    crew.seat("ann", FOLLOWING)

    asked = crew.settled(crew.add("echo NEW=2 >> .env; ln -s /usr outward; echo 'TASK_BLOCKED: Which?'"))
    assert (asked["reason"], crew.settled(crew.add("touch between"))["status"]) == ("question", "done")
    answered = crew.reply(asked["id"], "touch a")
    assert (answered["reason"], "`.env`" in answered["detail"], "`outward`" in answered["detail"]) == (
        "left_out",
        True,
        True,
    )
    assert crew.reply(asked["id"], "touch b")["status"] == "done"

    crew.team("inbox send", "ann", "DO: touch c; ln -s /usr unasked")
    edits = wait_for(lambda: crew.api("GET", "/tasks/3").json().get("reason"), 60, "the edits to become a task")
    assert edits == "left_out"

    crew.team("spawn", "eve", "--backend", "external")
    folder, claimed = Path(crew.team("workspace setup", "eve")["path"]), crew.add("true", "--agent", "eve")
    crew.team("tasks claim", claimed, "--agent", "eve")
    (folder / "by-hand").symlink_to("/usr")
    assert crew.team("tasks complete", claimed, "--agent", "eve")["reason"] == "left_out"
