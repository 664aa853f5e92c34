"""The pane's conversation and its forms, from rows alone."""

import html
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tasks_app.models import GateResult, Note, Task
from tests.tasks_app.pages.boards import add_member, add_run, add_task, add_team


@pytest.fixture
def ann(writable_db):
    return add_member(add_team(), "Ann")


def url(task, part="pane/"):
    return f"/teams/shop/tasks/{task.pk}/{part}"


def add_rounds(task, numbers):
    for number in numbers:
        Note.objects.create(task=task, kind="reply", by="user", text=f"said-ask{number}")
        turn = add_run(task.member, task, seconds=0, answer=f"TASK_DONE: said-answer{number}")
        GateResult.objects.create(task=task, gate="checks", outcome="pass", by="panel", turn=turn)


def said(page):
    return re.findall(r"said-(\w+)", page)


def test_hundreds_of_runs_cost_no_more_and_each_is_reached_once(admin_client, ann):
    task = add_task(ann.team, member=ann, description="said-request")

    def cost():
        with CaptureQueriesContext(connection) as queries:
            page = admin_client.get(url(task)).text
        return len(queries), page.count("<run-transcript")

    add_rounds(task, range(30))
    few = cost()
    add_rounds(task, range(30, 200))
    assert cost() == few

    everything = said(page := admin_client.get(url(task)).text)
    while earlier := re.search(r'hx-get="([^"]*/earlier/[^"]*)"', page):
        everything[:0] = said(page := admin_client.get(html.unescape(earlier[1])).text)
    assert everything == ["request", *(f"{kind}{number}" for number in range(200) for kind in ("ask", "answer"))]


def test_a_question_and_a_result_that_no_run_printed_are_each_shown_once(admin_client, ann):
    task = add_task(ann.team, member=ann, status="done", result="said-result")
    add_run(ann, task, seconds=0, days_ago=1, answer="TASK_BLOCKED: said-question")
    Note.objects.create(task=task, kind="question", by="Ann", text="said-question")
    assert said(admin_client.get(url(task)).text) == ["question", "result"]


@pytest.mark.parametrize(("action", "form"), [("approve", {}), ("move", {"status": "done"})])
@pytest.mark.parametrize("shown", ["", "a" * 40])
def test_a_page_approves_only_the_commit_that_it_names(admin_client, ann, action, form, shown):
    task = add_task(ann.team, member=ann, status="blocked", reason="approval", stage="approval", commit="b" * 40)
    answer = admin_client.post(url(task, f"do/{action}/"), form | {"commit": shown}, headers={"HX-Request": "true"})
    assert (answer.status_code, task.gates.count()) == (409, 0)
    assert "has changed since you looked" in answer.text


@pytest.mark.parametrize("comments", ["[", '[{"text": "No place"}]', '[{"text": " ", "path": "a", "line": 1}]'])
def test_a_review_with_a_bad_comment_sends_nothing(admin_client, ann, comments):
    task = add_task(ann.team, member=ann)
    answer = admin_client.post(url(task, "reply/"), {"text": "Overall", "comments": comments})
    assert (answer.status_code, task.notes.count()) == (400, 0)


def test_a_commit_message_does_not_silently_replace_a_newer_one(admin_client, ann):
    task = add_task(ann.team, member=ann, owners_message="Theirs")
    answer = admin_client.post(url(task, "message/"), {"message": "Mine", "initial-message": "The first"})
    assert "someone else changed" in answer.text
    assert Task.objects.get().owners_message == "Theirs"


def test_a_long_review_does_not_push_the_last_run_out_of_sight(admin_client, ann):
    task = add_task(ann.team, member=ann)
    add_run(ann, task, seconds=0, answer="TASK_DONE: said-answer")
    Note.objects.bulk_create(Note(task=task, kind="comment", by="user", text="Fix", path="a") for _ in range(30))
    assert said(admin_client.get(url(task)).text) == ["answer"]
