import html
import re

from employees.models import Employee
from tests.support.forms import Form


def test_the_folded_fields_are_saved_and_shown_again(admin_client, writable_db):
    Employee.objects.create(name="Spare", key="spare", runtime="codex")
    form = {
        "name": "Ann",
        "runtime": "claude",
        "effort": "unheard-of",
        "skills": ["dev-testing"],
        "writable": "/srv/a & b\r\n\r\n/srv/c",
        "env": "NPM_TOKEN, PIP_TOKEN",
        "fallback": "Spare",
        "timeout": "90",
        "silence": "0",
    }

    assert admin_client.post("/roster/new/", form).status_code == 204

    ann = Employee.objects.get(key="ann")
    assert (ann.env, ann.fallback.name, ann.timeout, ann.silence) == (["NPM_TOKEN", "PIP_TOKEN"], "Spare", 90, 0)
    panel = admin_client.get("/roster/edit/ann/").text
    assert html.unescape(re.search(r'name="writable".*?>(.*?)</textarea>', panel)[1]) == "/srv/a & b\n/srv/c"
    assert 'value="dev-testing" checked' in panel
    assert "<option selected>unheard-of</option>" in panel


def test_a_limit_that_is_no_number_is_refused_by_name(admin_client):
    answer = admin_client.post("/roster/new/", {"name": "Ann", "runtime": "claude", "timeout": "soon"})

    assert (answer.status_code, answer.text) == (400, "Time limit (seconds): Enter a whole number.")
    assert not Employee.objects.filter(key="ann").exists()


def test_a_save_keeps_what_someone_else_changed_meanwhile(admin_client, writable_db):
    stored = {"instructions": "One\nTwo", "skills": ["dev-testing"], "writable": ["/a", "/b"], "own_tools": True}
    ann = Employee.objects.create(name="Ann", key="ann", runtime="claude", **stored)
    form = Form(admin_client, "/roster/edit/ann/")
    theirs = {"instructions": "Theirs", "env": ["TOKEN"], "skills": [], "writable": [], "own_tools": False}
    Employee.objects.filter(pk=ann.pk).update(model="theirs", **theirs)

    assert form.submit(role="Mine") == ""
    clash = form.submit(model="mine")

    assert "someone else changed “Model” to: theirs" in clash
    assert Employee.objects.filter(model="theirs", specialty="Mine", **theirs).exists()
    form.values["initial-model"] = Form(admin_client, form.url, clash).values["initial-model"]
    assert form.submit(model="mine") == ""
    assert Employee.objects.filter(model="mine", **theirs).exists()
