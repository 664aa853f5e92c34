import pytest

from tasks_app.models import Team
from tests.support.repos import make_repo

pytestmark = pytest.mark.django_db


def test_one_worker_gets_the_first_goal(admin_client, repo):
    form = {"repo": f" {repo}/ ", "runtime": "codex", "check_command": "make test", "approval": "on", "goal": "Fix it"}
    assert admin_client.post("/new-team/", form)["HX-Redirect"] == "/teams/project/"
    team = Team.objects.get(name="project")
    assert (team.repo, team.check_command, team.approval) == (str(repo), "make test", True)
    task = team.tasks.get()
    assert (task.title, task.member.runtime, task.member.takes_open_tasks) == ("Fix it", "codex", True)


def test_a_template_takes_the_chosen_runtimes_and_its_own_variables(admin_client):
    form = {"runtime": "gemini", "reviewer_runtime": "codex", "variable:three-tier:member_model": "tiny"}
    for template in ("leader-worker-reviewer", "three-tier"):
        assert admin_client.post("/new-team/", form | {"template": template}).status_code == 200
    seats = Team.objects.get(name="leader-worker-reviewer").members.values_list("role", "runtime")
    assert set(seats) == {("leader", "gemini"), ("worker", "gemini"), ("reviewer", "codex")}
    assert Team.objects.get(name="three-tier").members.get(name="member-1").model == "tiny"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"repo": "~nobody-at-all/x"}, "no git repository"),
        ({"repo": "x" * 5000}, "no git repository"),
        ({"runtime": "command"}, "Program"),
        ({"template": "leader-worker-reviewer", "reviewer_runtime": "command"}, "command"),
        ({"runtime": "nothing"}, "Work is done by"),
        ({"name": "a/b"}, "slashes"),
        ({"goal": "x" * 3_000_000}, "limit"),
    ],
    ids=range(7),
)
def test_a_refused_form_names_the_cause_and_makes_no_team(admin_client, fields, cause):
    answer = admin_client.post("/new-team/", {"runtime": "claude"} | fields)
    assert answer.status_code in (400, 413)
    assert cause in answer.text
    assert not Team.objects.exists()


def test_the_demo_button_leads_to_a_board_with_a_goal(admin_client):
    assert admin_client.post("/welcome/demo/")["HX-Redirect"] == "/teams/demo/"
    assert Team.objects.get(name="demo").tasks.filter(kind="goal").exists()


@pytest.mark.parametrize("template", ["", "leader-worker"])
def test_a_team_that_is_started_on_a_subfolder_works_there(admin_client, tmp_path, template):
    repo = make_repo(tmp_path / "project", {"Makefile": "", "packages/billing/package-lock.json": "{}"})
    folder = repo / "packages/billing"

    shown = admin_client.get("/new-team/folder/", {"repo": folder}).text
    admin_client.post("/new-team/", {"repo": folder, "runtime": "claude", "template": template})

    assert "run in packages/billing" in shown
    assert "npm ci" in shown
    assert "make test" not in shown
    team = Team.objects.get(name="project")
    assert (team.repo, team.workdir) == (str(repo), "packages/billing")
