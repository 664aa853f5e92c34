"""An import's report, for a person."""

from __future__ import annotations

from jaw_web.cli.call import Call
from jaw_web.cli.output import count, line, note, one_line, paragraphs, say, table, write_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAMED = 20  # items of one note, but for a dry run, which names them all


def show_import(call: Call, report: dict[str, Any]) -> None:
    notes = "\n".join(_note(each, None if report["dry_run"] else NAMED) for each in report["notes"])
    if not call.as_json:
        say(paragraphs(_planned(report["planned"]), notes, _summary(call.args["team"], report)))
    elif report["dry_run"]:
        write_json(report)
    else:
        write_json(report["tasks"])
        if notes:
            note(notes)


def _note(each: dict[str, Any], most: int | None) -> str:
    about = each["about"]
    if not about:
        return str(each["text"])
    named = about[:most]
    rest = f", and {len(about) - len(named):,} more (--dry-run names all)" if len(named) < len(about) else ""
    return f"{each['text']} ({len(about):,}): {one_line(', '.join(named))}{rest}"


def _planned(planned: list[dict[str, Any]]) -> str:
    rows = [
        (
            task["key"] or None,
            task["status"],
            task["priority"],
            _named([task["parent"]] if task["parent"] else []),
            _named(task["depends_on"]),
            task["title"],
        )
        for task in planned
    ]
    return table(rows, "ITEM", "STATUS", "PRIORITY", "PARENT", "DEPENDS ON", "TITLE")


def _named(references: list[int | str]) -> str | None:
    names = [f"#{each}" if isinstance(each, int) else each for each in references]
    return ", ".join(names[:3]) + (f" +{len(names) - 3}" if names[3:] else "") or None


def _summary(team: str, report: dict[str, Any]) -> str:
    if report["dry_run"]:
        return f"Read as {report['format']}. Would import {count(len(report['planned']), 'task')}. Nothing was made."
    tasks = report["tasks"]
    said = f"Imported {count(len(tasks), 'task')}."
    if tasks and all(task["status"] == "backlog" for task in tasks):
        said += f" To start the backlog: {line('team', 'tasks', 'bulk', team, 'start', '--status', 'backlog')}"
    return said
