"""A board as a JSON array, out and in. Ids in a file name its own rows; imported tasks get new ones."""

import functools
import json
import re
from dataclasses import dataclass
from typing import Annotated, Any

from django.utils.translation import gettext as _
from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints

from jaw_web import limits
from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Invalid, TooLarge
from jaw_web.names import name_key, one_of
from jaw_web.shapes import taking
from jaw_web.validation import blaming, field_key, validated
from tasks_app.actions.task_create import create_tasks
from tasks_app.models import FINISHED, Status, Task, Team
from tasks_app.serializers.tasks import TaskDetailJson, tasks_json
from tasks_app.state.task_draft import TASK_COLUMNS, TASK_DEFAULTS, TaskDraft
from tasks_app.state.team_queries import get_member, members_of

STATUSES = Status.values
Reference = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]


def _references(value: Any) -> Any:
    if isinstance(value, str):
        return [part for part in value.split(",") if part.strip()]
    return value if isinstance(value, list) else [value]


@taking(TASK_COLUMNS, TASK_DEFAULTS)
class Row(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    id: Reference = ""
    title: str
    status: str = Status.PENDING
    agent: Reference = ""
    depends_on: Annotated[list[Reference], BeforeValidator(_references)] = []
    parent: Reference = ""
    result: str = ""


# What `tasks list` and `tasks get` print beside those. It describes the past, so it is not imported.
DERIVED_FIELDS = TaskDetailJson.__annotations__.keys() - Row.model_fields.keys()


def export_tasks(team: Team) -> list[dict[str, Any]]:
    tasks: list[Any] = tasks_json(team, team.tasks.cards().order_by("id"))
    names = dict.fromkeys(["id", *TASK_COLUMNS, *Row.model_fields])  # in the order that reads best
    return [{name: task[name] for name in names} for task in tasks]


def import_tasks(caller: Caller, team: Team, data: bytes) -> list[Task]:
    """All or nothing. Finished tasks and the backlog keep their status; the rest start afresh."""
    caller.require_owner(_("import tasks"))
    rows, place = [], _("Row %(row)s")
    for number, item in enumerate(_items(data), 1):
        with blaming(place % {"row": number}):
            rows.append(validated(Row, _fields(item)))
    surroundings = _Surroundings(team, rows)
    drafts = []
    for number, row in enumerate(rows, 1):
        with blaming(place % {"row": number}):
            drafts.append(surroundings.draft(number, row).checked())
    return create_tasks(caller, team, drafts) if drafts else []


@dataclass(frozen=True)
class Imported:
    drafts: list[TaskDraft]
    tasks: list[Task]  # none after a dry run


def import_github_issues(caller: Caller, team: Team, issues: list[Any], *, dry_run: bool = False) -> Imported:
    """`issues` is what `gh issue list --json number,title,body,state,url,labels` prints. The URL is the `source`."""
    caller.require_owner(_("import tasks"))
    with writing():
        known = set(team.tasks.exclude(source="").values_list("source", flat=True))
        drafts = [
            TaskDraft(issue["title"], issue.get("body") or "", source=issue["url"], backlog=True).checked()
            for issue in issues
            if issue.get("state", "OPEN") == "OPEN" and issue["url"] not in known
        ]
        return Imported(drafts, [] if dry_run else create_tasks(caller, team, drafts))


class _Pairs(tuple[tuple[str, Any], ...]):
    """A JSON object as it was written, since a dict would hide a field that is given twice."""


def _items(data: bytes) -> list[Any]:
    try:
        items = json.loads(data, object_pairs_hook=_Pairs)
    except json.JSONDecodeError as error:
        raise Invalid(
            _("The file is not valid JSON at line %(line)s, column %(column)s: %(cause)s.")
            % {"line": error.lineno, "column": error.colno, "cause": error.msg}
        ) from None
    except UnicodeDecodeError:
        raise Invalid(_("The file is not UTF-8 text. Save it as UTF-8.")) from None
    except (RecursionError, ValueError):
        items = None
    if not isinstance(items, list):
        raise Invalid(_('The file must hold a JSON array of tasks, such as [{"title": "Write the README"}].'))
    if len(items) > limits.IMPORT_TASKS:
        raise TooLarge(_("An import may have %(limit)s tasks. Split the file.") % {"limit": f"{limits.IMPORT_TASKS:,}"})
    return items


def _fields(item: Any) -> Any:
    if not isinstance(item, _Pairs):
        return item
    fields = {}
    for name, value in item:
        if (key := field_key(name)) in fields:
            raise Invalid(_("`%(field)s` is given twice. Keep one.") % {"field": name[:80]})
        fields[key] = value
    return {name: value for name, value in fields.items() if value not in (None, "") and name not in DERIVED_FIELDS}


class _Surroundings:
    """What a row may refer to: the file's other rows, the team's tasks and its members."""

    def __init__(self, team: Team, rows: list[Row]) -> None:
        self.team = team
        self.first_rows = {row.id: number for number, row in reversed(list(enumerate(rows, 1))) if row.id}
        self.members = {member.key for member in members_of(team)}

    @functools.cached_property
    def existing(self) -> set[str]:
        return set(map(str, self.team.tasks.values_list("id", flat=True)))

    def draft(self, number: int, row: Row) -> TaskDraft:
        if self.first_rows.get(row.id, number) != number:
            raise Invalid(_("id: row %(row)s has the same id. Give each its own.") % {"row": self.first_rows[row.id]})
        status = one_of(re.sub(r"[\s-]+", "_", row.status.strip()), STATUSES, what="status")
        finished = status in FINISHED
        seated = name_key(row.agent) in self.members
        if row.agent and not seated and not finished:
            with blaming("agent"):
                get_member(self.team, row.agent)
        return TaskDraft(
            key=row.id,
            **{name: getattr(row, name) for name in TASK_COLUMNS},
            agent=row.agent if seated else "",
            depends_on=[self._task(reference, "depends_on") for reference in row.depends_on],
            parent=self._task(row.parent, "parent") if row.parent else None,
            backlog=status == Status.BACKLOG,
            status=status if finished else "",
            result=row.result if finished else "",
        )

    def _task(self, reference: str, field: str) -> int | str:
        if reference in self.first_rows:
            return reference
        if reference in self.existing:
            return int(reference)
        raise Invalid(
            _("%(field)s: “%(id)s” is the id of no row in this file and of no task in this team.")
            % {"field": field, "id": reference}
        )
