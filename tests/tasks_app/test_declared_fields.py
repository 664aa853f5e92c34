"""Each declared field reaches every interface. A new one joins these tests by itself."""

import json

import pytest

from employees.roster.fields import PROFILE
from jaw_web.access.caller import OWNER, Caller
from jaw_web.cli import catalog, rosters
from jaw_web.errors import Invalid
from jaw_web.validation import validated
from tasks_app.actions.board_json import export_tasks
from tasks_app.actions.members import spawn
from tasks_app.actions.task_create import create_tasks
from tasks_app.actions.task_import import import_tasks
from tasks_app.actions.teams import create_team
from tasks_app.api.team_templates import Launch
from tasks_app.api.teams import NewTeam
from tasks_app.models import Team
from tasks_app.serializers.teams import team_json
from tasks_app.state.task_draft import TASK_COLUMNS, TASK_FIELDS, TaskDraft
from tasks_app.state.team_settings import SECTIONS, SETTINGS
from tasks_app.team_templates import launch
from tasks_app.tools.base import Agent
from tasks_app.tools.leader_tools import CreateTasks
from tasks_app.tools.owner_tools import CreateTeam
from tests.support.forms import Form
from tests.support.repos import git
from tests.tasks_app.team_templates.test_reading import WORKER, save

pytestmark = pytest.mark.django_db

SETTING_NAMES = {setting.alias or name for name, setting in SETTINGS.items()}
EXAMPLES = {str: "other", bool: True, int: 7, int | None: 7, float | None: 7.5, list[str]: ["/other"]}
TASK = {name: EXAMPLES[field.kind.type] for name, field in TASK_COLUMNS.items()}


@pytest.fixture
def unusual(repo):
    """A value for every setting that is not its default, by the names that users write."""
    git(repo, "branch", "other")
    git(repo, "remote", "add", "other", "git@example.com:acme/other.git")
    values = {setting.alias or name: EXAMPLES[setting.kind.type] for name, setting in SETTINGS.items()}
    return values | {"env": ["OTHER"], "copy": ["other"]}


def settings_of(team):
    return {name: value for name, value in team_json(team, OWNER).items() if name in SETTING_NAMES}


@pytest.mark.parametrize(
    ("command", "declared", "its_own"),
    [
        ("team init", SETTING_NAMES, {"name", "repo", "no_repo"}),
        ("team edit", SETTING_NAMES, {"team", "repo", "no_repo"}),
        ("team serve", SETTING_NAMES, {"template", "goal", "var", "runtime", "model", "repo", "no_repo"}),
        ("team tasks create", TASK_FIELDS, {"team", "backlog", "attachments"}),
        ("team tasks update", TASK_FIELDS, {"team", "id", "backlog", "status", "result", "message"}),
        ("employee add", PROFILE, {"name"}),
        ("employee edit", PROFILE, {"name", "rename"}),
    ],
)
def test_the_command_has_a_flag_for_each_field_and_no_other(command, declared, its_own):
    arguments = catalog.find(command).arguments
    sent = {options.get("dest", name.removeprefix("--").replace("-", "_")) for name, options in arguments}
    assert sent == {*declared, *its_own}


@pytest.mark.parametrize("body", [NewTeam, Launch])
def test_a_body_takes_every_setting(body, unusual):
    given = body.model_validate(unusual | ({"name": "t"} if body is NewTeam else {})).given()
    assert {setting.alias or name: given[name] for name, setting in SETTINGS.items()} == unusual


def test_a_template_takes_every_setting(unusual, repo):
    save(f"description: Loses\ndefault_budget: 5\nteam: {json.dumps(unusual)}\n{WORKER}")
    assert settings_of(launch(OWNER, "mine", repo=str(repo))) == unusual


def test_the_boss_agent_gives_every_setting_but_those_that_reach_into_the_users_repository_or_machine(unusual, repo):
    arguments = unusual | {"name": "t", "repo": str(repo)}
    kept = {"auto_merge": False, "allow_bulk": False}
    kept |= {name: [] for name in ("copy", "env", "readable", "writable", "sockets")}
    for name in kept:
        with pytest.raises(Invalid, match=f"{name}: There is no such field"):
            validated(CreateTeam, {"name": "t", name: arguments.pop(name)})
    validated(CreateTeam, arguments).run(Agent.of(OWNER))
    assert settings_of(Team.objects.get(name="t")) == unusual | kept
    assert "null" not in json.dumps(CreateTeam.input_schema())


@pytest.mark.parametrize("in_admin", [False, True])
def test_a_form_saves_every_setting(admin_client, unusual, repo, in_admin):
    team = create_team(OWNER, "t", repo=str(repo))
    if in_admin:
        form = Form(admin_client, f"/admin/tasks_app/team/{team.pk}/change/")
    else:
        form = Form(admin_client, "/teams/t/settings/save/", admin_client.get("/teams/t/settings/").text)
    assert {f"initial-{name}" for name in SETTINGS} <= form.values.keys()
    typed = {name: unusual[setting.alias or name] for name, setting in SETTINGS.items()}
    form.submit(**{name: "\n".join(value) if isinstance(value, list) else value for name, value in typed.items()})
    assert settings_of(Team.objects.get(name="t")) == unusual
    assert {setting.section for setting in SETTINGS.values()} == SECTIONS.keys()


def test_the_command_shows_every_text_and_list_that_is_set(repo):
    kinds = {setting.alias or name: setting.kind.type for name, setting in SETTINGS.items()}
    given = {name: f"<{name}>" for name, kind in kinds.items() if kind in (str, list[str])}
    shown = rosters.settings(team_json(create_team(OWNER, "t", repo=str(repo)), OWNER) | given)
    assert [name for name, value in given.items() if value not in shown] == []


def test_a_run_reads_no_setting_that_may_hold_a_secret():
    shown = team_json(create_team(OWNER, "t", repo=None), Caller("Ada", run_id=1))
    assert "check" in shown
    assert not shown.keys() & {"remote", "setup", "copy", "env", "readable", "writable"}


@pytest.mark.parametrize("amount", [-1, 10**400, float("nan"), float("inf")], ids=range(4))
def test_a_budget_out_of_range_is_refused(amount):
    with pytest.raises(Invalid, match="budget_tokens must be above 0"):
        create_team(OWNER, "t", repo=None, budget_tokens=amount)


@pytest.mark.parametrize("way", ["import", "tool", "dialog", "admin"])
def test_a_task_takes_every_field(admin_client, way):
    team = create_team(OWNER, "t", repo=None)
    spawn(OWNER, team, "Ada", backend="external")
    [first] = create_tasks(OWNER, team, [TaskDraft("First")])
    task = TASK | {"agent": "Ada", "depends_on": [first.pk]}
    if way == "import":
        import_tasks(OWNER, team, json.dumps([task]).encode())
    elif way == "tool":
        validated(CreateTasks, {"team": "t", "tasks": [task]}).run(Agent.of(OWNER))
    elif way == "dialog":
        Form(admin_client, "/teams/t/tasks/new/").submit(**TASK, agent="Ada", depends_on=f"#{first.pk}")
    else:
        Form(admin_client, "/admin/tasks_app/task/add/").submit(**TASK, team=team.pk, agent="Ada", waits_for=first.pk)
    exported = export_tasks(team)[1]
    assert {name: exported[name] for name in TASK_FIELDS} == task


def test_a_templates_task_takes_every_field():
    written = {"subject" if name == "title" else name: value for name, value in TASK.items()}
    save(f"tasks: [{json.dumps(written)}]\n{WORKER}")
    assert launch(OWNER, "mine").tasks.values(*TASK).get() == TASK
