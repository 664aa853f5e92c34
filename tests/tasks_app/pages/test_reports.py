import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import strip_tags

from employees.models import Employee, Host
from tasks_app.models import Dependency, Message, Shipment
from tasks_app.pages.folder_picker import completions, likely_commands
from tasks_app.pages.inbox_threads import PAGE_MESSAGES, posts_of
from tasks_app.pages.reports.graph import MOST_TASKS, graph_of
from tasks_app.pages.reports.needs_you import gather_needs, needs_you_count
from tasks_app.pages.reports.track_record import track_record
from tasks_app.pages.reports.usage import usage_over
from tests.tasks_app.pages.boards import add_member, add_run, add_task, add_team, fill

pytestmark = pytest.mark.usefixtures("writable_db")


@pytest.fixture
def member():
    employee = Employee.objects.create(name="Ada", key="ada", runtime="claude")
    return add_member(add_team(), "Ada", employee=employee)


@pytest.mark.parametrize(
    "url",
    [
        "/needs-you/",
        "/usage/",
        "/workers/",
        "/staff/Ada/",
        *(f"/teams/shop/{page}/" for page in ("graph", "inbox", "monitor", "settings", "settings/audit")),
    ],
)
def test_a_page_costs_the_same_on_a_large_board(admin_client, member, url):
    def cost():
        with CaptureQueriesContext(connection) as queries:
            response = admin_client.get(url)
        assert response.status_code == 200
        return len(queries), len(response.content)

    fill(member.team, member, 100)
    queries, size = cost()
    fill(member.team, add_member(member.team, "Bo", employee=member.employee), 500)
    more_queries, larger_size = cost()
    assert more_queries == queries
    assert larger_size < size * 1.2


def test_each_need_counts_once(member):
    team = add_team("spent", budget_tokens=10, spent_tokens=10)
    Shipment.objects.create(team=team, state="waiting", detail="Your edits", needs_owner=True)
    for _ in range(3):
        add_task(team, status="blocked", reason="budget", needs_owner=True)
        add_task(team)
    add_member(team, "Lead", role="leader", trouble="Set-up failed", trouble_reason="setup_failed")
    told = add_member(member.team, "Cy", trouble="Not logged in", trouble_reason="login")
    add_task(member.team, member=told, status="blocked", reason="login", needs_owner=True)
    Message.objects.create(team=team, sender="Lead", recipient="user", body="Hello")
    Message.objects.create(team=member.team, sender="user", recipient="Ada", member=member, body="Hello")
    add_team("spent-and-finished", budget_usd=1, spent_usd=2)

    needs = gather_needs()
    assert needs.budgets == [merge.team for merge in needs.merges] == needs.unstaffed == [team]
    assert needs.unstaffed[0].stranded == 3
    assert [each.name for each in needs.members] == ["Lead"]
    assert (len(needs.tasks), len(needs.messages), needs.not_shown, needs_you_count()) == (1, 1, 0, 6)


def test_work_that_no_worker_can_run_or_push_needs_the_owner(member, settings, admin_client):
    settings.JAW_CLUSTER = True
    host = Host.objects.create(
        name="local", runtimes=["codex"], max_runs=8, max_runs_per_account=4, seen_at=timezone.now()
    )
    for _ in range(3):
        add_task(member.team, member=member)
    add_task(add_team("cut-off", remote_trouble="Connection refused"), status="in_progress")
    add_team("cut-off-and-idle", remote_trouble="Connection refused")

    held_up = {each.team.name: (each.kind, each.tasks) for each in gather_needs().stuck_tasks}
    assert held_up == {"shop": ("workers", 3), "cut-off": ("remote", 0)}
    assert needs_you_count() == 2
    page = admin_client.get("/needs-you/").text
    assert "No worker host has claude" in page
    assert "Connection refused" in page
    assert "claude not installed" in page

    host.runtimes = ["claude"]
    host.save()
    assert needs_you_count() == 1
    assert "Idle · claude" in admin_client.get("/needs-you/").text


def test_an_unknown_cost_is_never_zero(member):
    add_run(member, input_tokens=100, output_tokens=20, cost_usd=1.5)
    add_run(add_member(member.team, "Bo", runtime="codex"), days_ago=2, input_tokens=300)
    add_run(member, days_ago=10, input_tokens=9999, cost_usd=9)
    add_run(member, is_agent=False)

    usage = usage_over(7)
    assert (usage.total.runs, usage.total.tokens, usage.total.cost) == (2, 420, "≥ $1.50")
    assert [(name, spend.cost) for name, spend in usage.models] == [("codex", "Unknown"), ("claude", "$1.50")]
    assert [spend.tokens for spend in usage.days.values()] == [0, 0, 0, 0, 300, 0, 120]


def test_a_track_record_counts_the_authors_runs(member):
    smooth, reworked, _forced, _failed = (
        add_task(member.team, member=member, **fields)
        for fields in (
            {"status": "done"},
            {"status": "done", "rounds": 3},
            {"status": "done", "forced": True},
            {"status": "failed"},
        )
    )
    for task in (smooth, reworked, reworked):
        add_run(member, task, seconds=60, input_tokens=150, output_tokens=50)
    add_run(add_member(member.team, "Judge"), smooth, purpose="v1", seconds=999, input_tokens=999)

    record = track_record(member.employee)
    assert (record.first_time_percent, record.rounds) == (25, 2)
    assert (record.time, record.tokens) == (timedelta(seconds=90), 300)


def test_the_critical_path_is_the_work_that_is_left(member):
    goal = add_task(member.team, status="blocked", reason="subtasks")
    done, first, second, aside = (
        add_task(member.team, parent=goal, status=status) for status in ("done", "pending", "pending", "pending")
    )
    Dependency.objects.bulk_create([Dependency(needs=done, task=aside), Dependency(needs=first, task=second)])
    graph = graph_of(member.team)
    assert graph.critical == [first.pk, second.pk, goal.pk]
    assert set(graph.tasks.values()) == {goal, done, first, second, aside}


def test_a_large_graph_is_drawn_in_part_and_says_so(member):
    fill(member.team, member, 200)
    graph = graph_of(member.team)
    assert (len(graph.tasks), graph.left_out, len(graph.critical)) == (MOST_TASKS, 200 - MOST_TASKS, 200)


def test_older_messages_follow_without_a_gap(member):
    fill(member.team, member, PAGE_MESSAGES + 5)
    latest, before = posts_of(member.team.messages.all())
    older, none = posts_of(member.team.messages.all(), before)
    assert [post.message for post in older + latest] == list(member.team.messages.all())
    assert none is None


def test_a_path_is_completed_and_its_commands_suggested(tmp_path):
    for name in ("Shop", "shed", ".ssh", "other"):
        (tmp_path / name).mkdir()
    for name in ("package.json", "pnpm-lock.yaml", "go.mod"):
        (tmp_path / name).touch()
    assert completions(f"{tmp_path}/sh") == [f"{tmp_path}/shed", f"{tmp_path}/Shop"]
    assert completions(f"{tmp_path}/none/\0/") == []
    assert likely_commands(tmp_path) == (["pnpm test", "go test ./..."], ["pnpm install --frozen-lockfile"])


@pytest.mark.parametrize(
    ("files", "check", "installed"),
    [
        ({"pyproject.toml": "[project]\noptional-dependencies.tests = []"}, "-m pytest", "-e '.[tests]' pytest"),
        ({"pyproject.toml": "not toml", "setup.py": ""}, "-m pytest", "-e . pytest"),
        ({"manage.py": "", "requirements.txt": ""}, "manage.py test", "-r requirements.txt"),
    ],
)
def test_a_python_project_is_offered_a_virtualenv(tmp_path, files, check, installed):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    setup = f"python3 -m venv .venv && .venv/bin/python -m pip install {installed}"
    assert likely_commands(tmp_path) == ([f".venv/bin/python {check}"], [setup])


def test_a_budget_is_raised_from_needs_you(admin_client):
    team = add_team(budget_tokens=100, spent_tokens=120, budget_usd=5)
    task = add_task(team, status="blocked", reason="budget", needs_owner=True)
    assert b'name="budget_tokens" min="0" value="240"' in admin_client.get("/needs-you/").content
    assert admin_client.post("/teams/shop/settings/budget/", {"budget_tokens": 110}).status_code == 400
    assert admin_client.post("/teams/shop/settings/budget/", {"budget_tokens": 240}).status_code == 204
    task.refresh_from_db()
    assert (task.status, task.team.budget_tokens, task.team.budget_usd) == ("pending", 240, 5)


def test_a_silent_worker_shows_as_lost(admin_client, settings):
    settings.JAW_CLUSTER = True
    for name, silence in (("alive", 0), ("silent", 1)):
        seen_at = timezone.now() - timedelta(days=silence)
        Host.objects.create(name=name, max_runs=8, max_runs_per_account=4, seen_at=seen_at)
    assert re.search("alive.*Online.*silent.*Lost", admin_client.get("/workers/").text, re.DOTALL)


def test_a_receipt_tells_of_a_stand_in_and_an_override(admin_client, member):
    task = add_task(member.team, status="done", forced=True, commit="a" * 40)
    turn = add_run(add_member(member.team, "Judge"), task, purpose="v2", model="opus")
    turn.stand_in = {"why": "claude stood in: codex was out of quota."}
    turn.save()
    task.gates.create(gate="v2", outcome="fail", commit=task.commit, by="Judge", text="<script>x</script>", turn=turn)
    html = admin_client.get(f"/teams/shop/tasks/{task.pk}/receipt/").text
    shown = strip_tags(html)
    assert all(words in shown for words in ("overrode the gates", "Judge · claude opus", "Stand-in claude stood in"))
    assert "<script>" not in html
