"""Telling a file's format by its content, and reading it."""

import csv
import io
import json
import re
import zipfile
import zlib
from typing import Any

from charset_normalizer import from_bytes

from jaw_web import limits
from jaw_web.phrase import Phrase
from tasks_app.backlogs import beads, github, task_master
from tasks_app.backlogs.items import Backlog, Unreadable, row
from tasks_app.backlogs.records import loads
from tasks_app.backlogs.sheets import read_sheet

# The panel's own array refuses the telling fields of the others, and only it has these.
OWN_FIELDS = frozenset({"depends_on", "dod", "agent", "result"})
EXCEL_ENCODINGS = ["cp1252", "cp949"]  # of its plain "CSV", in the panel's two languages
STARTS_AS_JSON = re.compile(r"\s*(\{|\[\s*([\[\]{\"\d]|$))")
NOT_UTF8 = Phrase("The file is not UTF-8 text. Save it as UTF-8.")
NO_TASKS = Phrase('The file must hold a JSON array of tasks, such as [{"title": "Write the README"}].')


def read_backlog(data: bytes) -> Backlog | None:
    """None means the panel's own JSON array, which has its own reader."""
    if data.startswith(b"PK\3\4"):
        return _read_archive(data)
    try:
        text = data.decode(json.detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        return _read_legacy_sheet(data)
    if not text.strip():
        raise Unreadable(Phrase("The file is empty."))
    try:
        return _read_json(text) if STARTS_AS_JSON.match(text) else read_sheet(text)
    except RecursionError:
        raise Unreadable(NO_TASKS) from None


def _read_json(text: str) -> Backlog | None:
    try:
        document = loads(text)
    except json.JSONDecodeError as error:
        if re.match(r"\s*\{.*\}\s*$", text.lstrip().partition("\n")[0]) and "\n{" in text:
            return beads.read_lines(text)
        where = {"line": error.lineno, "column": error.colno, "cause": error.msg}
        raise Unreadable(
            Phrase("The file is not valid JSON at line %(line)s, column %(column)s: %(cause)s.", **where)
        ) from None
    except ValueError:  # a number of thousands of digits
        raise Unreadable(NO_TASKS) from None
    if isinstance(document, list):
        return _read_array(document)
    if task_master.tags_of(document):
        return task_master.read_tasks(document)
    if document.keys() & github.TELLING_FIELDS - {"labels", "comments"}:  # as `gh issue view` prints one
        return github.read_issues([document])
    if document.keys() >= {"id", "title"} and "\n" not in text.strip():
        return beads.read_lines(text)
    raise Unreadable(NO_TASKS)


def _read_array(values: list[Any]) -> Backlog | None:
    objects = [each for each in values if isinstance(each, dict)]
    fields = set().union(*objects)
    shared = fields.intersection(*objects)
    if fields & OWN_FIELDS:
        return None
    if shared & beads.TELLING_FIELDS:  # as `bd list --json` prints them
        backlog = Backlog("Beads")
        for number, value in enumerate(values, 1):
            beads.add_issue(backlog, row(number), value)
        return backlog
    if fields & {"description", "status", "priority"}:
        return None
    has_github_ids = objects and all(str(each.get("id")).startswith(("I_kw", "MDU6SXNzdWU")) for each in objects)
    return github.read_issues(values) if shared & github.TELLING_FIELDS or has_github_ids else None


def _read_legacy_sheet(data: bytes) -> Backlog:
    guess = from_bytes(data, cp_isolation=EXCEL_ENCODINGS).best()
    if guess is None or STARTS_AS_JSON.match(str(guess)):
        raise Unreadable(NOT_UTF8)
    backlog = read_sheet(str(guess))
    backlog.notes.add(
        Phrase("The file was read as %(encoding)s. If letters look wrong, save it as UTF-8.", encoding=guess.encoding)
    )
    return backlog


def _read_archive(data: bytes) -> Backlog:
    """Vibe Kanban's export is a ZIP file, with the dependencies in a sheet of their own."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = archive.namelist()
            backlog = read_sheet(_unpacked(archive, "issues.csv"))
            links = _unpacked(archive, "relationships.csv") if "relationships.csv" in names else ""
        by_key = {item.key: item for item in backlog.items}
        for each in csv.DictReader(io.StringIO(links), restval=""):
            if each["Type"] == "Blocking" and each["Issue ID"] in by_key:
                by_key[each["Issue ID"]].blocks.append(each["Related Issue ID"])
            else:
                backlog.notes.add(beads.OTHER_LINK, f"{each['Issue ID']} → {each['Related Issue ID']} ({each['Type']})")
    except (zipfile.BadZipFile, zlib.error, csv.Error, KeyError, ValueError, RuntimeError, EOFError, OSError):
        raise Unreadable(
            Phrase("This is a workbook or an archive without a readable issues.csv. Save the sheet as CSV.")
        ) from None
    if rest := [name[:80] for name in names if name not in ("issues.csv", "relationships.csv")]:
        backlog.notes.add(Phrase("These files of the archive are left out"), *rest)
    return backlog


def _unpacked(archive: zipfile.ZipFile, name: str) -> str:
    if archive.getinfo(name).file_size > limits.REQUEST_BYTES:
        raise Unreadable(
            Phrase("%(file)s is over the limit of %(limit)s MB.", file=name, limit=limits.REQUEST_BYTES // limits.MB)
        )
    with archive.open(name) as file:
        return file.read(limits.REQUEST_BYTES).decode("utf-8-sig")
