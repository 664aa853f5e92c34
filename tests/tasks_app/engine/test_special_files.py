"""Encrypted files, submodules and the injected instructions, through a whole task."""

import subprocess

import pytest

from tests.support.programs import need
from tests.support.repos import commit, git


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

    [note] = crew.settled(crew.add("echo edited > lib/README.md"))["notes"]

    assert "submodule `lib` is not merged" in note["text"]
    place = note["text"].split("`")[3]
    kept = git(repo / "lib", "show", f"{place}:README.md") if has_copy else (repo / place / "README.md").read_text()
    assert kept.strip() == "edited"
    assert crew.settled(crew.add("echo b > b"))["notes"] == []


def test_a_scratch_task_can_write_its_own_instructions_file(panel):
    panel.jaw("employee", "add", "ann", "--runtime", "command", "--command", "sh -c 'echo Mine > AGENTS.md'")
    panel.jaw("dispatch", "--agent", "ann", "--task", "Write AGENTS.md")
    assert [file.read_text() for file in panel.home.glob("artifacts/*/AGENTS.md")] == ["Mine\n"]
