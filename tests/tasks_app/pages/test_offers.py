"""A page offers nothing that it will then refuse, and does nothing that it did not say."""

import subprocess

import pytest
from django.urls import reverse

from jaw_web.access.caller import OWNER
from jaw_web.db import writing
from jaw_web.errors import Invalid
from tasks_app.actions.attachments import upload
from tasks_app.actions.teams import create_team
from tasks_app.models import Team
from tasks_app.pages.team_forms import SettingsForm
from tests.tasks_app.state.desk import Desk

pytestmark = pytest.mark.django_db


def git(repo, *args):
    subprocess.run(["git", "-C", repo, *args], check=True, capture_output=True)


def test_a_gates_only_reviewer_is_not_offered_as_an_author(admin_client):
    desk = Desk()
    desk.hire("Ann")
    desk.hire("Critic", role="reviewer")

    def offers(name):
        form, board = (admin_client.get(f"/teams/desk/{path}").text for path in ("tasks/new/", ""))
        return f'value="{name}"' in form, f'name="agent" value="{name}"' in board, f"@{name}" in board

    assert (offers("Ann"), offers("Critic")) == ((True,) * 3, (False,) * 3)
    desk.hire("Second", role="reviewer")
    assert offers("Critic") == (True,) * 3


def test_an_edit_offers_a_member_and_dependencies_only_while_they_can_change(admin_client):
    desk = Desk(approval=True)
    desk.hire("Ann")
    at_a_gate, waiting = desk.step(desk.add(agent="Ann")), desk.add(backlog=True)
    desk.hire("Bo")
    contest = desk.contest("Ann", "Bo")[0]

    def offered(task):
        form = admin_client.get(f"/teams/desk/tasks/{task.pk}/edit/").text
        return [name for name in ("priority", "agent", "depends_on") if f'name="{name}"' in form]

    assert offered(waiting) == ["priority", "agent", "depends_on"]
    assert offered(at_a_gate) == ["priority", "depends_on"]
    assert offered(contest) == ["priority"]
    edit, renamed = f"/teams/desk/tasks/{at_a_gate.pk}/edit/", {"title": "New", "initial-title": "Task"}
    assert "is at a gate" in admin_client.post(edit, renamed | {"agent": "Bo", "initial-agent": "Ann"}).text
    admin_client.post(edit, renamed)
    at_a_gate.refresh_from_db()
    assert (at_a_gate.title, at_a_gate.member.name, at_a_gate.addressed) == ("New", "Ann", True)


def test_a_rejection_takes_files(admin_client):
    desk = Desk(approval=True)
    desk.hire("Ann")
    task = desk.step(desk.add())
    form = {"reason": "It is cut off.", "attachments": upload(OWNER, "phone.txt", b"...").pk}
    admin_client.post(reverse("task-action", args=["desk", task.pk, "reject"]), form)
    task.refresh_from_db()
    assert (task.status, task.rounds, task.attachments.get().note.told) == ("pending", 1, False)
    assert "phone.txt" in admin_client.get(reverse("task", args=["desk", task.pk])).text


def test_adding_a_member_leaves_a_team_shut_down(admin_client):
    desk = Desk()
    with writing():
        Team.objects.filter(pk=desk.team_id).update(state="shutdown")
    answer = admin_client.post("/teams/desk/settings/members/", {"name": "Ann", "seat": "worker", "runtime": "codex"})
    assert "stays shut down" in answer["HX-Trigger"]
    assert (desk.team.state, desk.team.members.get().name) == ("shutdown", "Ann")


def test_a_detached_head_is_asked_for_its_target(admin_client, repo):
    assert 'name="target"' not in admin_client.get("/new-team/folder/", {"repo": repo}).text
    for command in ("branch feature", "branch jaw/old/integration", "checkout --detach"):
        git(repo, *command.split())
    assert (
        "<option>main</option><option>feature</option></select>"
        in admin_client.get("/new-team/folder/", {"repo": repo}).text
    )
    admin_client.post("/new-team/", {"repo": repo, "runtime": "codex", "target": "feature"})
    assert Team.objects.get(name="project").target == "feature"

    git(repo, "branch", "-D", "main", "feature")
    assert "has no branch" in admin_client.get("/new-team/folder/", {"repo": repo}).text


def test_a_template_without_a_repository_takes_nothing_that_was_meant_for_the_folder(admin_client, repo):
    form = {"repo": repo, "runtime": "codex", "check_command": "npm test", "setup": "npm ci", "approval": "on"}
    admin_client.post("/new-team/", form | {"template": "hedge-fund"})
    team = Team.objects.get(name="hedge-fund")
    assert (team.private, team.check_command, team.setup, team.approval) == (True, "", "", True)


def test_saving_a_budget_below_the_spend_says_that_nothing_starts(admin_client):
    desk = Desk(budget_tokens=10)
    with writing():
        Team.objects.filter(pk=desk.team_id).update(spent_tokens=500)

    def save(budget):
        shown = {field.name: field.value() for field in SettingsForm(desk.team) if field.value()}
        form = shown | {f"initial-{name}": value for name, value in shown.items()} | {"budget_tokens": budget}
        return admin_client.post("/teams/desk/settings/save/", form)["HX-Trigger"]

    assert "already spent" in save(100)
    assert "Settings saved" in save(1000)


def test_a_remote_must_be_something_that_git_could_push_to(repo, tmp_path):
    git(repo, "remote", "add", "fork", "git@example.com:me/shop.git")
    git(tmp_path, "init", "--bare", "bare.git")
    desk = Desk(repo=str(repo))
    for remote in ("fork", "git@example.com:a/b.git", "https://example.com/a", str(tmp_path / "bare.git"), ""):
        desk.edit(remote=remote)
        assert desk.team.remote == remote
    for remote in (
        "not a url",
        "origin",
        "htps://example.com/a",
        "example.com/a/b",
        "https://",
        str(tmp_path),
        "~no/x",
    ):
        with pytest.raises(Invalid, match="not a git URL"):
            desk.edit(remote=remote)
    with pytest.raises(Invalid, match="not a git URL"):
        create_team(OWNER, "other", repo=str(repo), remote="not a url")
