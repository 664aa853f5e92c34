"""The places that the catalogue does not reach by itself, and what no sentence on a page may do."""

import re

import pytest
from django.contrib import admin
from django.contrib.admin.utils import flatten_fieldsets, get_fields_from_path, label_for_field
from django.utils import translation

from employees.models import Run, RunPrompt
from employees.prompts.assembly import Section
from employees.roster.actions import add_employee
from employees.runtimes.registry import RUNTIMES
from jaw_web.access.caller import OWNER
from jaw_web.db import writing
from jaw_web.phrase import Phrase
from tasks_app.actions.members import spawn
from tasks_app.demo import actor
from tasks_app.models import Alert, Member
from tests.jaw_web.test_translations import HANGUL, entries
from tests.support.programs import CHECKOUT
from tests.tasks_app.state.desk import Desk

# Only a command can meet these, since no page asks for what they refuse.
FOR_THE_COMMAND_LINE = ("--team", "--agent NAME", "jaw team init NAME --remote")


@pytest.fixture(autouse=True)
def korean():
    with translation.override("ko"):
        yield


def english(texts):
    return sorted({str(text) for text in texts if text and not HANGUL.search(str(text))} - {"ID"})


def test_the_admin_sites_tables_columns_and_filters(rf, admin_user):
    request, labels = rf.get("/"), []
    request.user = admin_user
    for model, pages in admin.site._registry.items():
        form = pages.get_form(request, model())
        names = {*pages.list_display, *flatten_fieldsets(pages.get_fieldsets(request, model()))}
        labels += [model._meta.verbose_name, model._meta.verbose_name_plural]
        labels += [field.label or name for name, field in form.base_fields.items()]
        labels += [label_for_field(name, model, pages) for name in names - form.base_fields.keys()]
        labels += [label_for_field(name, model, pages) for name in pages.list_display]
        labels += [get_fields_from_path(model, name)[-1].verbose_name for name in pages.list_filter]
    assert english(labels) == []


def test_a_runs_prompt_keeps_its_titles_for_any_language_and_an_old_one_still_opens(admin_client):
    task = Section(Phrase("Task #%(name)s", name=7), "Do it.")
    with writing():
        run = Run.objects.create(agent="Bo", runtime="command", keeper_pid=0, keeper_started=0)
        RunPrompt.objects.create(run=run, sections=[task.as_stored(), {"title": "Stored as plain text", "text": "."}])

    def page(language):
        return admin_client.get(f"/runs/{run.pk}/prompt/", headers={"Accept-Language": language}).text

    assert "Task #7" in page("en") and "Stored as plain text" in page("ko")
    assert "#7" in page("ko") and "Task #" not in page("ko")


def test_the_prompts_preview_shows_its_titles_translated(admin_client):
    add_employee(OWNER, "Bo", runtime="claude")
    page = admin_client.get("/roster/prompt/Bo/", headers={"Accept-Language": "ko"}).text
    assert "스킬: dev" in page and "Runtime notes" not in page


def test_the_demo_tells_its_whole_story_in_korean(admin_client):
    def told(part, key=""):
        if isinstance(part, dict):
            return [
                text for name, each in part.items() if name not in ("write", "repository") for text in told(each, name)
            ]
        if isinstance(part, list):
            return [text for each in part for text in told(each, key)]
        return [] if key in ("name", "role", "gate", "key", "agent", "after", "run", "trial", "log", "show") else [part]

    story = actor.read_story("ko")
    assert english(told(story)) == []
    assert story["goal"].splitlines()[0] == story["whole"]["title"]
    for marker in ("TASK_DONE: ", "TASK_BLOCKED: "):
        assert [marker in text for text in told(story)] == [marker in text for text in told(actor.read_story("en"))]
    admin_client.post("/welcome/demo/", headers={"Accept-Language": "ko"})
    leader = Member.objects.get(role="leader")
    assert leader.tasks.get().title == story["whole"]["title"] and leader.command.endswith(" ko")


@pytest.mark.parametrize(
    ("language", "title", "body"), [("ko", "보류", "ann의 질문"), ("en", "is blocked", "ann asks")]
)
def test_a_notification_is_in_the_chosen_language_whoever_causes_it(db, settings, language, title, body):
    settings.JAW_NOTIFY_URLS, settings.JAW_NOTIFY_LANGUAGE = ["json://127.0.0.1"], language
    desk = Desk()
    desk.hire("ann")
    desk.step(desk.add(), good=False)
    alert = Alert.objects.get()
    assert title in alert.title and body in alert.body and alert.body.endswith("/teams/desk/")


def test_no_sentence_for_a_page_names_a_flag():
    sentences = [re.sub("`[^`]*`", "", text) for text in entries(CHECKOUT) if isinstance(text, str)]
    flagged = [text for text in sentences if re.search(r"(?<![\w-])--[a-z]", text)]
    assert [text for text in flagged if not any(words in text for words in FOR_THE_COMMAND_LINE)] == []


def test_every_runtime_says_what_to_do_before_a_retry():
    assert [name for name, runtime in RUNTIMES.items() if not (runtime.login_hint and runtime.install_hint)] == []


def test_a_members_trouble_shows_its_command_as_code(db, admin_client):
    spawn(OWNER, Desk().team, "bo", runtime="codex")
    with writing():
        Member.objects.update(trouble="Run `codex <login>` in my_*_folder.")
    assert "Run <code>codex &lt;login&gt;</code> in my_*_folder." in admin_client.get("/needs-you/").text
    assert "`" not in admin_client.get("/teams/desk/settings/").text
