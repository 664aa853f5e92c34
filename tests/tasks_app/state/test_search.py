"""What a search may see, and how it keeps up."""

import pytest

from jaw_web.access.caller import OWNER, Caller
from jaw_web.errors import Forbidden, TooLarge
from tasks_app.actions.search import search
from tasks_app.actions.task_create import create_tasks
from tasks_app.engine import search_entries
from tasks_app.state.task_draft import TaskDraft


def test_a_search_says_when_it_could_not_read_everything_in_time(desk, monkeypatch):
    monkeypatch.setattr(search_entries, "CHANGES_AT_A_TIME", 7)
    monkeypatch.setattr("tasks_app.actions.search.CATCH_UP_SECONDS", -1)
    tasks = create_tasks(OWNER, desk.team, [TaskDraft(f"Imported {number}") for number in range(30)])
    assert not search(OWNER, "imported").complete

    found = search(OWNER, "imported", patient=True)

    assert (found.complete, found.has_more) == (True, True)
    assert [hit.task for hit in found.hits] == tasks[:-21:-1]


def test_an_excerpt_is_the_stretch_around_the_match(desk):
    desk.add(description="filler " * 500 + "the Déjà vu bug " + "filler " * 500)

    [hit] = search(OWNER, "deja").hits

    assert [piece.text for piece in hit.excerpt if piece.matches] == ["Déjà"]
    assert hit.excerpt_text[0] == hit.excerpt_text[-1] == "…"
    assert len(hit.excerpt_text) < 200


def test_an_excerpt_is_the_line_with_the_most_words(desk):
    desk.add(title="Parse octal numbers", description="index.js\ntest/octal.js")

    assert [hit.excerpt_text for hit in search(OWNER, "octal.js").hits] == ["test/octal.js"]


def test_an_imported_task_is_found_by_its_key(desk):
    desk.add(source="Jira SHOP-71")
    desk.add(source="Jira SHOP-82")

    assert [(hit.place, hit.excerpt_text) for hit in search(OWNER, "SHOP-71").hits] == [("source", "Jira SHOP-71")]


def test_a_run_may_not_search(desk):
    with pytest.raises(Forbidden):
        search(Caller("ann", run_id=1), "task")


def test_an_overlong_search_is_refused(desk):
    with pytest.raises(TooLarge, match="500"):
        search(OWNER, "word " * 200)
