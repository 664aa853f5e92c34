import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from employees.models import Employee
from jaw_web.access.caller import OWNER
from tasks_app.actions.composer import split_leading_name
from tasks_app.models import Dependency, GateResult, Member, Reason, Status, Task, Team
from tasks_app.state.events import tasks_changed
from tasks_app.state.landings import tasks_to_merge


@pytest.fixture
def team(writable_db):
    return Team.objects.create(name="Shop", key="shop", slug="shop", target="main")


def fill(team, first, count):
    """Employees, members and teams, and tasks of every status with dependencies and gates."""
    for number in range(first, first + count):
        name = f"n{number}"
        Team.objects.create(name=name, key=name, slug=name)
        employee = Employee.objects.create(name=name, key=name, runtime="claude")
        member = Member.objects.create(team=team, name=name, key=name, runtime="claude", employee=employee)
        tasks = Task.objects.bulk_create(
            Task(
                team=team,
                title=f"{status} {number}",
                status=status,
                reason=Reason.DEPENDENCY if status == Status.BLOCKED else "",
                member=member,
                commit="c" * 40,
            )
            for status in Status
        )
        Dependency.objects.create(task=tasks[2], needs=tasks[1])
        GateResult.objects.bulk_create(
            GateResult(task=task, gate="v1", outcome="pass", commit="c" * 40) for task in tasks
        )


def titles(client, **query):
    return re.findall(r'class="card-title"[^>]*>([^<]*)', client.get("/teams/Shop/columns/", query).text)


@pytest.mark.parametrize("part", ["", "columns/", "status/", "tasks/{}/"])
def test_queries_do_not_grow_with_the_board(admin_client, team, part):
    def queries():
        url = "/teams/Shop/" + part.format(team.tasks.earliest("pk").pk)
        with CaptureQueriesContext(connection) as captured:
            assert admin_client.get(url).status_code == 200
        return len(captured)

    fill(team, 0, 1)
    few = queries()
    fill(team, 1, 30)
    assert queries() == few


def test_the_merge_button_does_not_read_every_finished_task(team):
    """If this fails after a migration, make that index again, so that it is newer than those that begin like it."""
    assert "task_unshipped" in tasks_to_merge(team).explain()


def test_search_and_member_filter(admin_client, team):
    fill(team, 0, 2)
    korean = Task.objects.create(team=team, title="한글 100%", description="about invoices")
    tasks_changed(list(team.tasks.all()), OWNER, "created")

    assert titles(admin_client, q="DONE 1", member="N1") == ["done 1"]
    assert titles(admin_client, q="cancelled", member="n0") == ["cancelled 0"]
    for search in (f"#{korean.pk}", "invoices", "%", "\u1112\u1161\u11ab"):
        assert titles(admin_client, q=search) == [korean.title]
    assert titles(admin_client, q="9" * 40 + "\0") == []


@pytest.mark.parametrize("few", [2, 500])
def test_a_search_asks_the_index_once_and_counts_and_orders_every_match(admin_client, team, monkeypatch, few):
    monkeypatch.setattr("tasks_app.pages.board.found.FEW", few)
    Task.objects.bulk_create(Task(team=team, title="hay", priority=9) for _ in range(30))
    needles = Task.objects.bulk_create(Task(team=team, title=f"needle {n}", priority=n % 3) for n in range(110))
    Task.objects.create(team=team, title="needle last", status=Status.DONE)
    tasks_changed(list(team.tasks.all()), OWNER, "created")
    in_order = [task.title for task in sorted(needles, key=lambda task: -task.priority)]

    with CaptureQueriesContext(connection) as captured:
        page = admin_client.get("/teams/Shop/columns/", {"q": "needle"}).text

    assert sum("MATCH" in query["sql"] for query in captured) == 1
    assert re.findall(r'data-status="(\w+)" data-count="([1-9]\d*)"', page) == [("pending", "110"), ("done", "1")]
    assert titles(admin_client, q="needle") == [*in_order[:20], "needle last"]
    assert titles(admin_client, q="needle", status="pending", pending=100) == in_order[20:100]
    assert titles(admin_client, q="needle", status="pending", pending=9999) == in_order[30:]


def test_a_card_shows_only_the_verdicts_on_its_present_commit(admin_client, team):
    task = Task.objects.create(team=team, title="Reworked", status=Status.REVIEW, stage="v1", commit="new")
    GateResult.objects.create(task=task, gate="v2", outcome="pass", commit="old")
    GateResult.objects.create(task=task, gate="checks", outcome="pass", commit="new")

    html = admin_client.get("/teams/Shop/columns/").text

    assert re.findall(r"badge green.*?</svg>(\w+)", html) == ["Checks"]


def test_the_front_door_opens_the_first_visit_until_there_is_work(admin_client, writable_db):
    scratch, _ = Team.objects.get_or_create(key="scratch", defaults={"name": "scratch", "slug": "scratch"})
    assert admin_client.get("/").url == "/welcome/"
    Task.objects.create(team=scratch, title="Something")
    assert admin_client.get("/").url == "/teams/scratch/"


def test_the_boss_sets_goals_and_steers_tasks(admin_client, team):
    def say(text):
        return admin_client.post("/teams/Shop/boss/", {"text": text})

    assert "has no leader" in say("Ship it").text
    Member.objects.create(team=team, name="Lee", key="lee", role="leader", runtime="claude")

    say("/etc/hosts is parsed wrongly")
    say("/TASK Write the notes\r\nFor the release")
    goal, task = team.tasks.order_by("pk")
    assert (goal.kind, goal.title, goal.member.name) == ("goal", "/etc/hosts is parsed wrongly", "Lee")
    assert (task.title, task.description) == ("Write the notes", "Write the notes\nFor the release")

    assert say("/cancel").text == "Write it like this: /cancel ID"
    assert str(task.pk) in say(f"/cancel #{task.pk}")["HX-Trigger"]
    assert team.tasks.get(pk=task.pk).status == Status.CANCELLED

    say("/employee reset")
    assert "Frontend" in say("/employee list").text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("data fix it", ("Data", "fix it")),
        ("DATA  lead fix it\nand this", ("Data Lead", "fix it\nand this")),
        ("Data\nfix it", ("Data", "fix it")),
        ("Data, fix it", ("Data", "fix it")),
        ("Data Lead: fix it", ("Data Lead", "fix it")),
        ("Data", ("Data", "")),
        ("Database fix it", ("Database", "fix it")),
        ("", ("", "")),
    ],
)
def test_a_name_may_have_several_words(text, expected):
    assert split_leading_name(text, ["Data", "Data Lead"]) == expected
