import pytest
from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from employees.models import Employee
from employees.roster.actions import add_employee
from jaw_web.access.caller import OWNER
from tasks_app.actions import task_claim, task_override
from tasks_app.actions.inbox import send
from tasks_app.actions.members import spawn
from tasks_app.actions.task_create import create_tasks
from tasks_app.actions.teams import create_team
from tasks_app.models import Task
from tasks_app.state.task_draft import TaskDraft
from tests.support.forms import Form
from tests.support.waiting import wait_for

TASKS = "/admin/tasks_app/task/"
EMPLOYEES = "/admin/employees/employee/"


@pytest.fixture
def team(db):
    team = create_team(OWNER, "shop", repo=None)
    for name in ("Ada", "Bo"):
        spawn(OWNER, team, name, backend="external")
    return team


@pytest.fixture
def chain(team):
    drafts = [TaskDraft("First", description="One\nTwo", key="a"), TaskDraft("Second", depends_on=["a"])]
    return create_tasks(OWNER, team, drafts)


def bulk(client, url, action, *rows):
    return client.post(url, {"action": action, "_selected_action": [row.pk for row in rows]}, follow=True).text


def now(task):
    return Task.objects.get(pk=task.pk)


def test_an_employee_is_added_edited_and_removed(admin_client):
    Form(admin_client, f"{EMPLOYEES}add/").submit(name="Ada", runtime="codex", specialty="data", env="A_KEY\nB_KEY")
    employee = Employee.objects.get(key="ada")
    assert (employee.specialty, employee.env) == ("data", ["A_KEY", "B_KEY"])
    Form(admin_client, f"{EMPLOYEES}{employee.pk}/change/").submit(runtime="gemini", name="에이다")
    employee.refresh_from_db()
    assert (employee.key, employee.model, employee.env) == ("에이다", "default", ["A_KEY", "B_KEY"])
    admin_client.post(f"{EMPLOYEES}{employee.pk}/delete/", {"post": "yes"})
    assert not Employee.objects.exists()


def test_a_refusal_is_a_form_error_and_keeps_what_was_typed(admin_client):
    add_employee(OWNER, "Ada")
    page = Form(admin_client, f"{EMPLOYEES}add/").submit(name="ADA", runtime="codex", instructions="Long text")
    assert "There is already an employee named" in page
    assert "Long text" in page
    assert Employee.objects.count() == 1


def test_a_forced_status_releases_dependants_and_is_audited(admin_client, chain):
    first, second = chain
    Form(admin_client, f"{TASKS}{first.pk}/change/").submit(status="done", result="By hand")
    assert (now(first).status, now(first).result, now(first).forced) == ("done", "By hand", True)
    assert now(second).status == "pending"
    assert first.audit.filter(actor="admin", action="done").exists()


def test_saving_an_old_page_does_not_undo_what_happened_since(admin_client, chain):
    first = chain[0]
    form = Form(admin_client, f"{TASKS}{first.pk}/change/")
    task_claim.claim(OWNER, first, "Ada")
    task_override.update(OWNER, now(first), description="Newer")
    form.submit(priority=9)
    task = now(first)
    assert (task.priority, task.status, task.member.name, task.description) == (9, "in_progress", "Ada", "Newer")


def test_a_task_is_added_reassigned_and_kept_from_a_cycle(admin_client, team, chain):
    first, second = chain
    Form(admin_client, f"{TASKS}add/").submit(team=team.pk, title="Third", waits_for=f"#{second.pk}")
    third = team.tasks.get(title="Third", status="blocked")
    Form(admin_client, f"{TASKS}{third.pk}/change/").submit(agent="bo")
    assert now(third).member.name == "Bo"
    assert "cycle" in Form(admin_client, f"{TASKS}{first.pk}/change/").submit(waits_for=third.pk, title="Renamed")
    assert now(first).title == "First"


def test_bulk_actions_report_each_refusal(admin_client, chain):
    first, second = chain
    task_claim.claim(OWNER, first, "Ada")
    page = bulk(admin_client, TASKS, "release", first, second)
    assert (now(first).status, now(first).member) == ("pending", None)
    assert "Done for 1 row." in page
    assert f"#{second.pk} Second: " in page
    bulk(admin_client, TASKS, "force_failed", first)
    assert now(second).reason == "dependency_failed"
    bulk(admin_client, TASKS, "retry", first)
    assert (now(first).status, now(second).reason) == ("pending", "dependency")


def test_a_team_is_edited_and_paused(admin_client, team):
    url = "/admin/tasks_app/team/"
    Form(admin_client, f"{url}{team.pk}/change/").submit(approval="on", copy=".env", budget_tokens=500)
    bulk(admin_client, url, "pause", team)
    team.refresh_from_db()
    assert (team.approval, team.plan_gate, team.copy, team.budget_tokens) == (True, False, [".env"], 500)
    assert team.state == "paused"


def test_search_and_filters(admin_client, chain):
    def found(**query):
        return [task.title for task in admin_client.get(TASKS, query).context["cl"].result_list]

    assert found(q=f"#{chain[0].pk}") == found(q="firs") == ["First"]
    assert found(status__exact="blocked") == ["Second"]


def test_every_page_opens_with_queries_that_do_not_grow(admin_client, team, chain):
    def count_queries():
        with CaptureQueriesContext(connection) as queries:
            for model in admin.site._registry:
                url = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
                assert admin_client.get(url).status_code == admin_client.get(url, {"q": "a"}).status_code == 200
                if row := model.objects.order_by("pk").first():
                    assert admin_client.get(f"{url}{row.pk}/change/").status_code == 200
        return len(queries)

    send(OWNER, team, "Ada", "Hello")
    count_queries()  # fills Django's own caches
    before = count_queries()
    create_tasks(OWNER, team, [TaskDraft(f"Task {number}", agent="Ada") for number in range(60)])
    send(OWNER, team, "Bo", "Hello")
    assert count_queries() == before


@pytest.mark.parametrize(
    ("url", "action", "field"), [("/admin/employees/run/", "stop", "id"), (TASKS, "force_failed", "task")]
)
def test_an_override_stops_the_running_agent(shared_panel, url, action, field):
    shared_panel.jaw("employee", "add", action, "--command", "sleep 600")
    task = shared_panel.json("dispatch", "--agent", action, "--task", "Sleep", "--no-wait")

    def runs(status):
        return [run for run in shared_panel.json("run", "list") if (run["task"], run["status"]) == (task["id"], status)]

    (run,) = wait_for(lambda: runs("running"))
    browser = shared_panel.logged_in()
    token = Form(browser, url).values["csrfmiddlewaretoken"]
    browser.post(url, data={"csrfmiddlewaretoken": token, "action": action, "_selected_action": run[field]})
    assert wait_for(lambda: runs("stopped"))[0]["id"] == run["id"]
