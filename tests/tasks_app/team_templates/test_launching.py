import pytest

from employees.roster.actions import add_employee
from jaw_web.access.caller import OWNER
from jaw_web.errors import Invalid, Refused
from tasks_app.models import Team
from tasks_app.team_templates import launch
from tests.support.repos import git
from tests.tasks_app.team_templates.test_reading import WORKER, save

pytestmark = pytest.mark.django_db

JIKIME = """
name: research
version: "1.0.0"
description: Every field that jikime has.
default_budget: 300000
default_max_agents: 5
default_timeout_seconds: 120
metadata: {author: someone}
agents:
  - id: reader
    role: worker
    auto_spawn: true
    system_prompt_file: "{{agent_id}}.md"
    task: "{{agent_id}} of {{team_name}} reports to {{leader_id}} on {{goal}}"
    metadata: {tier: 2}
  - {id: chief, role: leader, auto_spawn: true, description: Decides}
  - {id: spare, role: worker, auto_spawn: false}
  - {id: expert, role: worker, auto_spawn: false}
tasks:
  - {subject: Read, description: "About {{goal}}", dod: Notes exist, owner: expert}
"""


def seats(team):
    return {member.name: member for member in team.members.all()}


def test_jikimes_fields_all_take_effect():
    save(JIKIME)
    save("Read closely.", "reader.md")
    team = launch(OWNER, "mine", variables={"goal": "반도체", "team_name": "lab"})
    members = seats(team)
    assert (team.name, team.template, team.budget_tokens, team.max_members) == ("lab", "mine", 300000, 5)
    assert members.keys() == {"chief", "reader", "expert"}
    reader = members["reader"]
    assert reader.brief == "reader of lab reports to chief on 반도체"
    assert (reader.instructions, reader.timeout, reader.reports_to) == ("Read closely.", 120, members["chief"])
    goal, task = team.tasks.order_by("id")
    assert (goal.kind, goal.member, goal.reason) == ("goal", members["chief"], "subtasks")
    assert (task.description, task.dod, task.member, task.parent) == (
        "About 반도체",
        "Notes exist",
        members["expert"],
        goal,
    )


def test_three_tiers(repo):
    team = launch(OWNER, "three-tier", goal="Ship it", variables={"check": "true"}, repo=str(repo))
    members = seats(team)
    assert (team.max_depth, team.v1, team.v2, team.check_command) == (2, True, True, "true")
    assert "adviser" not in members
    assert members["member-3"].reports_to.reports_to.name == "platoon-leader"
    for name, stand_in in ("codex-squad-leader", "sonnet"), ("verifier-v2", "opus"):
        member = members[name]
        assert (member.runtime, member.model, member.effort) == ("codex", "default", "medium")
        assert (member.stand_in["runtime"], member.stand_in["model"]) == ("claude", stand_in)

    again = launch(OWNER, "three-tier", variables={"adviser": "yes", "member_model": "sonnet"})
    members = seats(again)
    assert (again.name, members["member-1"].model) == ("three-tier-2", "sonnet")
    assert (members["adviser"].access, members["adviser"].on_call) == ("read-only", True)


def test_the_hedge_fund_ignores_the_repository_and_orders_its_work(repo):
    team = launch(OWNER, "hedge-fund", goal="AI 반도체 섹터 투자 연구", repo=str(repo))
    assert (team.private, team.members.count()) == (True, 7)
    assert team.tasks.filter(status="pending").count() == 5
    assert team.tasks.get(member__name="risk-manager").depends_on.count() == 5
    assert not launch(OWNER, "hedge-fund").tasks.exists()


def test_without_a_leader_the_goal_is_a_task():
    task = launch(OWNER, "parallel-workers", goal="Fix it\nin detail").tasks.get()
    assert (task.title, task.member, task.status) == ("Fix it", None, "pending")


def test_the_pages_choices_win():
    team = launch(
        OWNER, "leader-worker", settings={"check_command": "make test"}, profiles={"worker": {"runtime": "gemini"}}
    )
    assert (team.check_command, seats(team)["worker-2"].runtime) == ("make test", "gemini")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{WORKER}    runtime: clod", r"agents\[0\]: runtime: "),
        (f"{WORKER}    runtime: command", r"agents\[0\]: runtime: .*Give its command"),
        (f"{WORKER}    employee: Nobody", r"agents\[0\]: employee: "),
        (f"{WORKER}    gate: v2", r"agents\[0\]: gate: "),
        (f"{WORKER}    reports_to: boss", r"agents\[0\].reports_to: There is no agent"),
        (f"{WORKER}    reports_to: w", r"agents\[0\].reports_to: .* circle"),
        (f"{WORKER}    system_prompt_file: gone.md", "system_prompt_file: .*gone.md cannot be read"),
        (f"{WORKER}    system_prompt_file: ../notes.md", "system_prompt_file: The file must be inside"),
        (f"{WORKER}    task: Use {{{{library}}}}", "library}}, which has no value"),
        (f"{WORKER}  - {{id: W, role: worker}}", r"agents\[1\].id: .* twice"),
        (f"{WORKER}  - {{id: user, role: worker}}", r"agents\[1\].*panel's own"),
        ("agents: [{id: a, role: leader}, {id: b, role: leader, reports_to: a}]", "team.max_depth: .* needs 2"),
        (f"{WORKER}team: {{writable: build}}", "team: .*writable"),
        (f"{WORKER}tasks: [{{subject: A, owner: x}}]", r"tasks\[0\].owner: "),
        (f"{WORKER}tasks: [{{subject: A, id: a, depends_on: a}}]", r"tasks\[0\].depends_on: .* circle"),
    ],
)
def test_a_bad_template_creates_nothing(content, message, jaw_home):
    save(content)
    with pytest.raises(Invalid, match=message):
        launch(OWNER, "mine", goal="Go")
    assert not Team.objects.exists()
    assert [path.name for path in jaw_home.iterdir()] == ["templates"]


@pytest.mark.django_db(transaction=True)
def test_a_refusal_halfway_takes_the_team_away_again(repo):
    with pytest.raises(Refused, match=r"agents\[2\]: .*limit of 2 members"):
        launch(OWNER, "leader-worker", goal="Go", repo=str(repo), settings={"max_members": 2})
    assert not Team.objects.exists()
    assert git(repo, "branch", "--list", "jaw/*") == ""


def test_a_misspelt_variable_is_refused():
    with pytest.raises(Invalid, match=r"no variable “advisor”.* adviser"):
        launch(OWNER, "three-tier", variables={"advisor": "true"})


def runs_on(team, *names):
    return [(seats(team)[name].runtime, seats(team)[name].model) for name in names]


def test_a_chosen_runtime_moves_every_seat_and_no_model_of_another_cli():
    names = ("platoon-leader", "member-1", "codex-squad-leader", "verifier-v2")
    team = launch(OWNER, "three-tier", runtime="Claude")
    assert runs_on(team, *names) == [("claude", model) for model in ("opus", "haiku", "sonnet", "opus")]
    assert not any(member.stand_in for member in team.members.all())
    assert set(runs_on(launch(OWNER, "three-tier", runtime="gemini"), *names)) == {("gemini", "default")}
    assert set(runs_on(launch(OWNER, "three-tier", runtime="codex", model="big"), *names)) == {("codex", "big")}


def test_a_chosen_model_spares_a_seat_with_a_program_of_its_own():
    add_employee(OWNER, "Ada", runtime="codex", model="hers")
    save("agents: [{id: a, role: worker, employee: Ada}, {id: b, role: worker, command: ./lint}]")
    program = ("command", seats(launch(OWNER, "mine"))["b"].model)
    assert runs_on(launch(OWNER, "mine", model="big"), "a", "b") == [("codex", "big"), program]
    assert runs_on(launch(OWNER, "mine", runtime="codex"), "a", "b") == [("codex", "hers"), program]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"model": "opus"}, "uses claude, codex. Choose a runtime too"),
        ({"runtime": "clod"}, "not a valid runtime"),
        ({"runtime": "command"}, "program of your own"),
        ({"settings": {"max_depth": 1}}, "needs 2"),
        ({"settings": {"check_timeout": 0}}, "^check_timeout must be"),
    ],
)
def test_a_bad_choice_creates_nothing(choice, message):
    with pytest.raises(Invalid, match=message):
        launch(OWNER, "three-tier", **choice)
    assert not Team.objects.exists()


def test_a_gate_that_is_asked_to_be_off_stays_off_beside_its_reviewer():
    team = launch(OWNER, "three-tier", settings={"v2": False})
    assert (team.v1, team.v2, "verifier-v2" in seats(team)) == (True, False, True)


def test_the_command_passes_settings_and_a_runtime(panel):
    options = ["--check", "a\nb", "--copy", ".env", "--check-timeout", 9, "--runtime", "codex", "--model", "big"]
    team = panel.json("team", "serve", "leader-worker", "--no-repo", "--var", "check=loses", *options)
    assert (team["check"], team["copy"], team["check_timeout"]) == ("a\nb", [".env"], 9)
    assert {(member["runtime"], member["model"]) for member in team["members"]} == {("codex", "big")}
