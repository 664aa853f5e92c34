import json

import pytest

from jaw_web import limits
from jaw_web.access.caller import OWNER
from jaw_web.errors import Refused
from tasks_app.actions.board_json import export_tasks
from tasks_app.actions.members import spawn
from tasks_app.actions.task_import import import_tasks
from tasks_app.actions.teams import create_team
from tasks_app.serializers.tasks import task_detail_json

BOARD = [
    {"id": "page", "title": "로그인 화면", "depends_on": ["api", 7], "agent": "Ada", "priority": 5, "dod": "It opens"},
    {"id": "api", "title": "API", "description": "Line one\nLine two"},
    {"id": 7, "title": "Schema", "status": "done", "result": "Three tables"},
    {"title": "Someday", "status": "backlog"},
    {"title": "Part of the API", "parent": "api"},
    {"title": "Dropped", "status": "cancelled"},
]


@pytest.fixture
def team(db):
    return new_team("one")


def new_team(name):
    team = create_team(OWNER, name, repo=None)
    spawn(OWNER, team, "Ada", backend="external")
    return team


def load(team, rows):
    return import_tasks(OWNER, team, rows if isinstance(rows, bytes) else json.dumps(rows).encode()).tasks


def by_titles(rows):
    titles = {row["id"]: row["title"] for row in rows}
    return [
        row | {"id": None, "parent": titles.get(row["parent"]), "depends_on": [titles[i] for i in row["depends_on"]]}
        for row in rows
    ]


def test_a_board_survives_a_round_trip(team):
    load(team, BOARD)
    exported = export_tasks(team)
    page, api, schema, someday, _, part = by_titles(exported)
    assert (page["status"], page["depends_on"], page["agent"]) == ("blocked", ["API", "Schema"], "Ada")
    assert (schema["result"], someday["status"], part["parent"]) == ("Three tables", "backlog", api["title"])
    other = new_team("two")
    load(other, exported)
    assert by_titles(export_tasks(other)) == by_titles(exported)


def test_what_get_prints_can_be_imported_and_may_name_an_existing_task(team):
    (first,) = load(team, [{"title": "First"}])
    (second,) = load(team, [task_detail_json(first) | {"id": None, "depends_on": [first.pk]}])
    assert (second.title, second.depends_on.get()) == ("First", first)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_a_spreadsheet_reads_like_a_clean_one(team, encoding):
    rows = [
        {"ID": "1", "Title": " 가 ", "Priority": "3", "Status": "In Progress", "Depends On": "", "agent": None},
        {"ID": 2, "Title": 2027, "priority": 1.0},
        {"title": "다", "depends-on": "1, 2"},
    ]
    first, second, third = load(team, json.dumps(rows, ensure_ascii=False).encode(encoding))
    assert (first.title, first.priority, first.status, second.title) == ("가", 3, "pending", "2027")
    assert set(third.depends_on.all()) == {first, second}


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({}, "Row 2: title: This field is required"),
        ("Just text", "Row 2: This should be a set of fields"),
        ({"title": "B", "priority": "high"}, "Row 2: priority: "),
        ({"title": "B", "priority": 2**31}, "Row 2: A priority must"),
        ({"title": "B" * 501}, "Row 2: A title may have"),
        ({"title": "B", "dependson": [1]}, "Row 2: dependson: .* Did you mean depends_on"),
        ({"title": "B", "Title": "C"}, "Row 2: `Title` is given twice"),
        ({"title": "B", "id": "a"}, "Row 2: id: row 1 has the same"),
        ({"title": "B", "depends_on": [999]}, "Row 2: depends_on: “999”"),
        ({"title": "B", "parent": "nothing"}, "Row 2: parent: "),
        ({"title": "B", "agent": "Adda"}, "Row 2: agent: .* Did you mean Ada"),
        ({"title": "B", "status": "doing"}, "Row 2: .* not a valid status"),
        ({"title": "B", "id": "b", "depends_on": ["b"]}, "cycle"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(team, bad, message):
    with pytest.raises(Refused, match=message):
        load(team, [{"id": "a", "title": "A"}, bad])
    assert not team.tasks.exists()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'[\n{"title": "A"},]', "line 2"),
        (b'{"title": "A"}', "JSON array"),
        (b"[" * 100_000, "JSON array"),
        ('[{"title": "한글"}]'.encode("cp949"), "not UTF-8"),
        (json.dumps([0] * (limits.IMPORT_TASKS + 1)).encode(), "50,000"),
    ],
    ids=["comma", "object", "depth", "encoding", "count"],
)
def test_a_bad_file_is_refused(team, data, message):
    with pytest.raises(Refused, match=message):
        load(team, data)


def test_one_refusal_lists_every_mistake(team):
    rows = [
        {"id": "a", "title": "A", "priority": "high", "colour": "red", "status": "doing", "depends_on": ["b"]},
        {"id": "b", "title": "B" * 501, "priority": 2**31, "depends_on": ["a", "z"]},
        {"id": "c", "title": "C", "parent": "a", "colour": "blue"},
        {"title": "D", "depends_on": ["c"], "agent": "Nobody"},
    ]
    with pytest.raises(Refused) as refusal:
        load(team, rows)
    expected = [
        *("Row 1, Row 3: colour", "Row 1: priority", "Row 1: “doing”", "Row 2: depends_on: “z”", "Row 2: A title"),
        *("Row 2: A priority", "Row 4: agent", "Row 4: depends_on: row 3 is part of row 1", "Row 2: It would wait"),
    ]
    lines = str(refusal.value).splitlines()[1:]
    assert [line[: len(start)] for line, start in zip(lines, expected, strict=True)] == expected


def test_a_dry_run_makes_nothing_but_meets_the_boards_refusals(team):
    imported = import_tasks(OWNER, team, json.dumps(BOARD).encode(), dry_run=True)
    assert (len(imported.drafts), imported.tasks, team.tasks.count()) == (6, [], 0)
    (done,) = load(team, [{"title": "Over", "status": "done"}])
    with pytest.raises(Refused, match="past taking subtasks"):
        import_tasks(OWNER, team, json.dumps([{"title": "Late", "parent": done.pk}]).encode(), dry_run=True)


def test_only_rows_with_a_source_are_skipped_the_second_time(team):
    rows = [{"id": "a", "title": "A", "source": "https://example.com/1"}, {"title": "B", "depends_on": ["a"]}]
    first, _ = load(team, rows)
    again = import_tasks(OWNER, team, json.dumps(rows).encode())
    assert [(task.title, task.depends_on.get()) for task in again.tasks] == [("B", first)]
    assert [about for _, about in again.notes.listed()] == [[f"Row 1 (#{first.pk})"], ["Row 2"]]
    assert export_tasks(team)[0]["source"] == "https://example.com/1"
