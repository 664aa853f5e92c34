"""Each format, from its bytes to its plan, without a database."""

import csv
import io
import json
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaw_web import limits
from tasks_app.backlogs import planning, tables, words
from tasks_app.backlogs.items import Unreadable
from tasks_app.backlogs.planning import plan
from tasks_app.backlogs.reading import read_backlog

SAMPLES = Path(__file__).parent / "samples"
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)


def sample(name):
    return (SAMPLES / name).read_bytes()


class Read:
    def __init__(self, data):
        backlog = read_backlog(data if isinstance(data, bytes) else data.encode())
        planned = plan(backlog, {}, [])
        self.format, self.items = backlog.format, [each.item for each in planned]
        self.outline = {each.item.name: (each.item.priority, each.parent, each.depends_on) for each in planned}
        self.notes, self.mistakes = dict(backlog.notes.listed()), dict(backlog.mistakes.listed())


def test_jira_with_its_repeated_columns():
    read = Read(sample("jira.csv"))
    assert read.outline == {
        "SHOP-1": (2, None, []),
        "SHOP-2": (-1, None, ["SHOP-1"]),
        "SHOP-3": (0, "SHOP-2", ["SHOP-1"]),
        "SHOP-4": (1, None, ["SHOP-1"]),
    }
    assert (read.items[0].source, read.items[0].description) == (
        "Jira SHOP-1",
        "Add, change\nand remove lines\n\n## Comments\n\nFirst\n\n---\n\nSecond\n\n- Type: Story\n- Labels: api, cart",
    )
    assert read.notes == {
        words.UNREAD_FIELDS: ["Votes"],
        planning.CLOSED: ["SHOP-5"],
        planning.NEEDS_CLOSED: ["SHOP-2 → SHOP-5"],
        planning.DANGLING: ["SHOP-4 → OPS-9"],
    }


def test_linear():
    read = Read(sample("linear.csv"))
    assert read.outline == {"ENG-1": (2, None, []), "ENG-2": (0, None, ["ENG-1"]), "ENG-3": (-1, "ENG-2", ["ENG-1"])}
    assert (read.format, read.items[0].description) == ("Linear", "- add lines\n\n- Labels: api, cart")


def test_vibe_kanban_as_a_sheet_and_as_its_archive():
    read = Read(sample("vibe-kanban.csv"))
    assert (read.format, read.outline) == ("Vibe Kanban", {"SHO-1": (2, None, []), "SHO-2": (-1, "SHO-1", [])})
    assert read.notes[words.UNREAD_FIELDS] == ["Project", "Created"]
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("issues.csv", sample("vibe-kanban.csv") + b"SHO-4,Checkout")
        archive.writestr("relationships.csv", "Issue ID,Related Issue ID,Type\nSHO-1,SHO-4,Blocking")
    assert Read(data.getvalue()).outline["SHO-4"] == (0, None, ["SHO-1"])


def test_github():
    read = Read(sample("github.json"))
    api, page, empty = (f"acme/shop#{number}" for number in (7, 8, 9))
    assert read.outline == {api: (1, None, []), page: (0, None, [api]), empty: (0, page, [api])}
    assert read.items[0].source == "https://github.com/acme/shop/issues/7"
    assert read.notes == {words.UNREAD_FIELDS: ["author"], planning.CLOSED: ["acme/shop#3"]}
    assert Read('[{"number": 1, "title": "A"}]').items[0].source == "GitHub 1"


def test_beads():
    read = Read(sample("issues.jsonl"))
    assert read.outline == {
        "shop-a1": (2, None, []),
        "shop-b2": (0, None, ["shop-a1"]),
        "shop-b2.1": (-2, "shop-b2", ["shop-a1"]),
    }
    assert (read.items[0].dod, "## Design\n\nUse REST" in read.items[0].description) == ("It answers", True)
    assert list(read.notes.values()) == [["created_at"], ["shop-b2 → shop-c3 (related)"], ["shop-c3"]]
    assert list(Read(sample("issues.jsonl").splitlines()[0]).outline) == ["shop-a1"]


def test_task_master_with_tags():
    read = Read(sample("tasks.json"))
    assert read.outline == {
        "master/1": (1, None, []),
        "master/1.2": (1, "master/1", []),
        "master/1.3": (1, "master/1", ["master/1.2"]),
        "master/2": (-1, None, ["master/1"]),
        "master/2.1": (-1, "master/2", ["master/1"]),
        "master/2.2": (-1, "master/2", ["master/2.1", "master/1"]),
        "search/1": (0, None, []),
        "search/2": (0, None, ["search/1"]),
    }
    api, _, errors, *_ = read.items
    assert (api.description, api.dod, errors.dod) == ("Add lines\n\n## Details\n\nUse REST", "Call it", "No 500")
    assert read.notes[planning.LIFTED] == ["master/2 → master/1.2"]
    assert read.notes[planning.DANGLING] == ["master/2 → master/99"]


def test_task_masters_old_layout_with_a_repeated_id_and_an_unquoted_dotted_one():
    read = Read(
        '{"meta": {"version": 1}, "tasks": [{"id": 3, "title": "A", "subtasks": [{"id": 1, "title": "B"}, '
        '{"id": 10, "title": "C"}, {"id": 10, "title": "D \\ud83d", "dependencies": [3.10]}]}]}'
    )
    assert [(item.title, read.outline[item.name][2]) for item in read.items[2:]] == [("C", []), ("D ?", ["3.10"])]
    assert read.items[0].source == "Task Master master 3"
    assert list(read.notes.values()) == [["3.10"], ["meta"]]


@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-16"), (",", "utf-8-sig")])
def test_a_sheet_as_spreadsheets_save_it(separator, encoding):
    header, *rows = csv.reader(io.StringIO(sample("sheet.csv").decode()))
    padded = [["Tasks", "", ""], [], [f" {name.upper()} " for name in header], *([*row, ""] for row in rows), ["", ""]]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(padded)
    read, clean = Read(text.getvalue().encode(encoding)), Read(sample("sheet.csv"))
    assert read.outline == clean.outline
    assert read.outline["5"] == (3, None, ["1", "2"])
    assert (read.items[1].description, read.notes[tables.ABOVE_THE_HEADER]) == ("Größe wählen", ["Row 1"])


def test_a_korean_sheet_that_names_tasks_by_title():
    read = Read('제목,상태,Depends on\n"로그인, 가입",보류,\n화면,,"로그인, 가입"\n끝,완료,'.encode("cp949"))
    assert read.outline == {"Row 2": (0, None, []), "Row 3": (0, None, ["Row 2"])}
    assert read.notes[words.UNKNOWN_STATUS] == ["보류"]


def test_a_column_of_ticks_or_dates_closes_rows():
    done = ["✓", "TRUE", "100%", "02/Mar/26 9:00 AM", "Mon Mar 02 2026", "2026-03-02"]
    read = Read("\n".join(["Title,Done", *(f"{cell},{cell}" for cell in [*done, "no", "50%", "not yet", "0"])]))
    assert [item.title for item in read.items] == ["no", "50%", "not yet", "0"]


def test_every_mistake_of_a_sheet_is_found():
    read = Read('ID,Title\n1,A\n1,B\n3,\n4,D,E\n5,\n6,"F\n7,G')
    assert sorted(read.mistakes.values()) == [["Row 3"], ["Row 4", "Row 6"], ["Row 5"], ["Row 7"]]


def test_what_the_board_cannot_hold_is_changed_and_named():
    many = "".join(f"s{n},S,,big\n" for n in range(limits.SUBTASKS + 1))
    deep = "".join(f"d{n},D,,d{n - 1}\n" for n in range(limits.SUBTASK_DEPTH, -1, -1))
    read = Read(f"ID,Title,Depends on,Parent\na,A,b,\nb,B,a,\nc,C,big,big\nbig,{'x' * 600},,\n{many}{deep}")
    assert read.notes[planning.CYCLE] == ["b → a", "c → big"]
    assert read.notes[planning.NO_ROOM] == ["s499", "s500", "d20"]
    assert (len(read.items[3].title), read.items[3].description.strip()) == (500, "x" * 600)


@pytest.mark.parametrize(
    ("data", "message"),
    [(b" ", "empty"), (b"a,b\n1,2", "title column"), (b"PK\3\4", "as CSV"), (b'{\n<<<<<<< HEAD\n"a": 1}', "line 2")],
)
def test_an_unreadable_file(data, message):
    with pytest.raises(Unreadable, match=message):
        read_backlog(data)


cells = st.text(st.sampled_from('ab 한é,;\t|"\n'), max_size=8).map(lambda text: f"x{text}x")


@seeded
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_whatever_a_sheet_holds_is_read_back(rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("Title", "Description"), *rows])
    assert [(item.title, item.description) for item in read_backlog(text.getvalue().encode()).items] == rows


@seeded
@given(st.sampled_from(sorted(SAMPLES.iterdir())), st.randoms(use_true_random=False))
def test_a_damaged_file_is_read_or_refused(path, random):
    data = bytearray(path.read_bytes())
    for _ in range(random.randint(1, 4)):
        start = random.randrange(len(data))
        data[start : start + random.randint(0, 9)] = random.choice([b"", b'"', b",", b"\n", b"\xff", b"\0", b"[]"])
    try:
        backlog = read_backlog(bytes(data))
    except Unreadable as refusal:
        assert refusal.args[0].endswith(".")
    else:
        assert backlog is None or len(plan(backlog, {}, [])) == sum(not item.closed for item in backlog.items)


FIELDS = [
    *("id", "title", "status", "priority", "dependencies", "subtasks", "labels"),
    *("url", "number", "parent", "blockedBy", "comments", "type"),
]
values = st.recursive(
    st.sampled_from([None, True, 1, 2, 1.5, "", "1", "done"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=4),
    max_leaves=6,
)


@seeded
@given(st.lists(st.dictionaries(st.sampled_from(FIELDS), values, max_size=5), min_size=1, max_size=3))
def test_whatever_json_holds_each_object_becomes_an_item(objects):
    lines = "\n".join(json.dumps(each | {"issue_type": "task"}) for each in [*objects, {}])
    issues = [{name: each[name] for name in each.keys() - {"status", "priority"}} | {"body": ""} for each in objects]
    for text in (lines, json.dumps({"tasks": objects}), json.dumps(issues)):
        backlog = read_backlog(text.encode())
        plan(backlog, {}, [])
        assert len(backlog.items) >= len(objects)
