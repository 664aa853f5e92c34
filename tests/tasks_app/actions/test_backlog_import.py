"""Other tools' backlogs, onto a board. tests/tasks_app/backlogs has the formats themselves."""

import json
import random

import pytest

from jaw_web.access.caller import OWNER, Caller
from jaw_web.errors import Forbidden, Invalid
from tasks_app.actions.task_bulk import change_tasks
from tasks_app.actions.task_import import import_github_issues, import_tasks
from tasks_app.actions.task_override import update
from tasks_app.actions.teams import create_team
from tasks_app.backlogs import planning
from tasks_app.models import Task
from tests.tasks_app.backlogs.test_formats import SAMPLES, sample


@pytest.fixture
def team(db):
    return create_team(OWNER, "one", repo=None)


def load(team, *lines, **options):
    return import_tasks(OWNER, team, "\n".join(lines).encode(), **options)


def titles(imported):
    return [task.title for task in imported.tasks]


def notes(imported):
    return dict(imported.notes.listed())


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.iterdir()))
def test_a_backlog_arrives_once_as_its_dry_run_said(team, name):
    planned = import_tasks(OWNER, team, sample(name), dry_run=True)
    assert not team.tasks.exists()
    made = import_tasks(OWNER, team, sample(name))
    assert (titles(made), notes(made)) == ([draft.title for draft in planned.drafts], notes(planned))
    assert set(team.tasks.values_list("status", flat=True)) == {"backlog"}
    assert team.tasks.get(title="Empty state").parent.title == "Cart page"
    again = import_tasks(OWNER, team, sample(name))
    assert (again.tasks, len(notes(again)[planning.KNOWN])) == ([], len(made.tasks))


def test_new_items_are_linked_to_those_imported_before(team):
    old = ["ID,Title,Depends on,Parent,Status", "1,API,,", "2,Page,1,", "3,Busy,,", "4,Over,,"]
    api, page, busy, over = load(team, *old).tasks
    change_tasks(OWNER, team, "start", ids=[busy.pk])
    again = load(team, *old[:-1], "4,Over,,,Done", "5,Part,,2", "6,Late,5,3")
    part, late = again.tasks
    assert (part.parent, part.depends_on.get(), late.parent, late.depends_on.get()) == (page, api, None, page)
    assert notes(again)[planning.BUSY_PARENT] == ["6 → 3"]
    assert notes(again)[planning.CLOSED_THERE] == [f"4 (#{over.pk})"]


def test_plain_numbers_tell_a_changed_list_from_another_list(team):
    load(team, "ID,Title", "1,A", "2,B", "3,C")
    renamed = load(team, "ID,Title", "1,A", "2,B", "3,See")
    assert (titles(renamed), len(notes(renamed)[planning.RENAMED])) == ([], 1)
    assert titles(load(team, "ID,Title", "1,First", "2,A", "3,B", "4,C")) == ["First"]
    assert titles(load(team, "ID,Title", "1,X", "2,Y", "3,Z")) == ["X", "Y", "Z"]


def test_rows_without_ids_are_known_by_their_first_titles(team):
    first, _ = load(team, "Title", "Same", "Same").tasks
    update(OWNER, first, title="Edited here")
    assert titles(load(team, "Title", "New", "Same", "Same")) == ["New"]


def test_an_issue_is_known_by_its_url_and_only_the_web_is_linked(team):
    issue = {"number": 1, "title": "A", "url": "https://github.com/acme/shop/issues/1"}
    linked, plain = import_github_issues(OWNER, team, [issue, {"number": 2, "title": "B", "url": "javascript:1"}]).tasks
    assert (linked.source_url, plain.source, plain.source_url) == (issue["url"], "GitHub 2", "")
    assert Task(source="javascript:alert(1)//https://example.com").source_url == ""
    assert import_github_issues(OWNER, team, [issue | {"title": "Renamed"}]).tasks == []


def test_one_refusal_names_every_line(team):
    lines = ['{"id": "a", "title": "A"}', '{"id": "b"}', "<<<<<<< HEAD", '{"id": "a", "title": ["C"]}']
    with pytest.raises(Invalid) as refusal:
        load(team, *lines)
    places = [line.partition(":")[0] for line in str(refusal.value).splitlines()[1:]]
    assert (places, team.tasks.count()) == (["Line 3", "Line 4", "Line 2, Line 4", "Line 4"], 0)


def test_only_the_owner_imports(team):
    with pytest.raises(Forbidden):
        import_tasks(Caller("Ann", run_id=1), team, b"Title\nA", dry_run=True)


@pytest.mark.parametrize("seed", range(6))
def test_the_board_takes_any_tangle_of_links_in_two_imports(team, seed):
    rng = random.Random(seed)
    rows = [
        f"K-{n},T{n},K-{rng.randrange(30)} K-{rng.randrange(30)},{rng.choice(['', f'K-{rng.randrange(30)}'])}"
        for n in range(28)
    ]
    for part in (rng.sample(rows, 14), rows):
        load(team, "Key,Title,Depends on,Parent", *part)
    assert sorted(team.tasks.values_list("title", flat=True)) == sorted(f"T{n}" for n in range(28))


def test_the_queries_do_not_grow_with_each_row(team, django_assert_max_num_queries):
    tasks = [{"id": n, "title": "T", "dependencies": [n - 1], "subtasks": [{"title": "S"}]} for n in range(1, 301)]
    with django_assert_max_num_queries(100):
        assert len(load(team, json.dumps({"tasks": tasks})).tasks) == 600
