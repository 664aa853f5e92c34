"""A board as a JSON array, out and in. Ids in a file name its own rows; imported tasks get new ones."""

import functools
import json
import re
from collections import defaultdict
from typing import Annotated, Any

from django.utils.translation import gettext as _
from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError

from jaw_web import limits
from jaw_web.errors import Invalid, Refused, TooLarge
from jaw_web.names import name_key, one_of
from jaw_web.phrase import Phrase
from jaw_web.shapes import taking
from jaw_web.validation import field_key, problems
from tasks_app.backlogs.cycles import links_to_drop
from tasks_app.backlogs.items import Backlog, is_link, one_line, row
from tasks_app.backlogs.planning import KNOWN
from tasks_app.models import FINISHED, Status, Team
from tasks_app.serializers.tasks import TaskDetailJson, tasks_json
from tasks_app.state.task_draft import TASK_COLUMNS, TASK_DEFAULTS, TaskDraft
from tasks_app.state.team_queries import get_member, members_of

FORMAT = "Jaw Web"
SAME_TITLE = Phrase("A task on the board has the same title as these. Without a `source`, they are made again")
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
    source: str = ""


# What `tasks list` and `tasks get` print beside those. It describes the past, so it is not imported.
DERIVED_FIELDS = TaskDetailJson.__annotations__.keys() - Row.model_fields.keys()


def export_tasks(team: Team) -> list[dict[str, Any]]:
    tasks: list[Any] = tasks_json(team, team.tasks.cards().order_by("id"))
    names = dict.fromkeys(["id", *TASK_COLUMNS, *Row.model_fields])  # in the order that reads best
    return [{name: task[name] for name in names} for task in tasks]


def board_drafts(team: Team, data: bytes, findings: Backlog) -> list[TaskDraft]:
    """Finished tasks and the backlog keep their status; the rest start afresh. Mistakes go to `findings`."""
    values = json.loads(data, object_pairs_hook=_Pairs)
    require_few_enough(len(values))
    reader = _Reader(team, findings)
    rows = {number: each for number, value in enumerate(values, 1) if (each := reader.read(number, value))}
    drafts = {number: reader.draft(number, each) for number, each in rows.items() if number not in reader.known}
    reader.check_links(drafts)
    return list(drafts.values())


def require_few_enough(count: int) -> None:
    if count > limits.IMPORT_TASKS:
        raise TooLarge(_("An import may have %(limit)s tasks. Split the file.") % {"limit": f"{limits.IMPORT_TASKS:,}"})


class _Pairs(tuple[tuple[str, Any], ...]):
    """A JSON object as it was written, since a dict would hide a field that is given twice."""


class _Reader:
    """Reads on after a mistake. A row may refer to the file's other rows, the team's tasks and its members."""

    def __init__(self, team: Team, findings: Backlog) -> None:
        self.team, self.notes, self.mistakes = team, findings.notes, findings.mistakes
        self.members = {member.key for member in members_of(team)}
        self.strangers: dict[str, str] = {}  # the refusal for each name that is no member's
        self.first_rows: dict[str, int] = {}
        self.known: dict[int, int] = {}  # the task of each row that was imported before

    @functools.cached_property
    def existing(self) -> set[str]:
        return set(map(str, self.team.tasks.values_list("id", flat=True)))

    @functools.cached_property
    def titles(self) -> set[str]:
        return set(self.team.tasks.values_list("title", flat=True))

    @functools.cached_property
    def imported(self) -> dict[tuple[str, str], int]:
        tasks = self.team.tasks.cards().exclude(source="").values_list("source", "title", "id")
        return {_identity(source, title): pk for source, title, pk in tasks}

    def read(self, number: int, value: Any) -> Row | None:
        fields = self._fields(number, value) if isinstance(value, _Pairs) else value
        try:
            found = Row.model_validate(fields)
        except ValidationError as error:
            for problem in problems(Row, error):
                self.mistakes.add(problem, row(number))
            if not isinstance(fields, dict):
                return None
            faulty = {each["loc"][0] for each in error.errors() if each["loc"]}
            sound = {name: each for name, each in fields.items() if name in Row.model_fields.keys() - faulty}
            found = Row.model_validate({"title": "?"} | sound)
        if found.id and (first := self.first_rows.setdefault(found.id, number)) != number:
            self.mistakes.add(_("id: row %(row)s has the same id. Give each its own.") % {"row": first}, row(number))
        if found.source and (task := self.imported.get(_identity(found.source, found.title))):
            self.known[number] = task
            self.notes.add(KNOWN, Phrase("%(item)s (#%(id)s)", item=row(number), id=task))
        elif not found.source and found.title in self.titles:
            self.notes.add(SAME_TITLE, row(number))
        return found

    def draft(self, number: int, found: Row) -> TaskDraft:
        status = found.status
        if status not in STATUSES:
            try:
                status = one_of(re.sub(r"[\s-]+", "_", status.strip()), STATUSES, what="status")
            except Invalid as error:
                self.mistakes.add(str(error), row(number))
        finished = status in FINISHED
        seated = bool(found.agent) and name_key(found.agent) in self.members
        if found.agent and not seated and not finished and (refusal := self._no_member(found.agent)):
            self.mistakes.add(refusal, row(number))
        draft = TaskDraft(
            key=found.id,
            **{name: getattr(found, name) for name in TASK_COLUMNS},
            agent=found.agent if seated else "",
            depends_on=[task for each in found.depends_on if (task := self._task(number, each, "depends_on"))],
            parent=self._task(number, found.parent, "parent") if found.parent else None,
            backlog=status == Status.BACKLOG,
            status=status if finished else "",
            result=found.result if finished else "",
            source=one_line(found.source),
        )
        for refusal in draft.refusals():
            self.mistakes.add(refusal, row(number))
        return draft

    def check_links(self, drafts: dict[int, TaskDraft]) -> None:
        """Among the file's own rows. Links to the board are checked as the tasks are made."""
        waits: dict[int, list[int]] = defaultdict(list)
        parents = {}
        for number, draft in drafts.items():
            waits[number] += [self.first_rows[each] for each in draft.depends_on if isinstance(each, str)]
            if isinstance(draft.parent, str):
                parents[number] = self.first_rows[draft.parent]

        def top(number: int) -> int:
            for _level in range(limits.SUBTASK_DEPTH):
                number = parents.get(number, number)
            return number

        for number, awaited in waits.items():
            for other in awaited:
                if other in parents and (root := top(other)) != top(number) and not drafts[root].parent:
                    sentence = _(
                        "depends_on: row %(row)s is part of row %(root)s, which lands as a whole. Depend on that."
                    )
                    self.mistakes.add(sentence % {"row": other, "root": root}, row(number))
        for number, parent in parents.items():
            waits[parent].append(number)
        for number, other in links_to_drop({number: each for number, each in waits.items() if each}, {}):
            sentence = _("It would wait for row %(row)s, and that for it, in a cycle. Drop one link.")
            self.mistakes.add(sentence % {"row": other}, row(number))

    def _fields(self, number: int, pairs: _Pairs) -> dict[str, Any]:
        fields = {}
        for name, value in pairs:
            if (key := field_key(name)) in fields:
                self.mistakes.add(_("`%(field)s` is given twice. Keep one.") % {"field": name[:80]}, row(number))
            fields[key] = value
        return {name: value for name, value in fields.items() if value not in (None, "") and name not in DERIVED_FIELDS}

    def _no_member(self, name: str) -> str:
        if name not in self.strangers:
            self.strangers[name] = ""
            try:
                get_member(self.team, name)
            except Refused as refusal:
                self.strangers[name] = f"agent: {refusal}"
        return self.strangers[name]

    def _task(self, number: int, reference: str, field: str) -> int | str | None:
        if reference in self.first_rows:
            return self.known.get(self.first_rows[reference], reference)
        if reference in self.existing:
            return int(reference)
        sentence = _("%(field)s: “%(id)s” is the id of no row in this file and of no task in this team.")
        self.mistakes.add(sentence % {"field": field, "id": reference}, row(number))
        return None


def _identity(source: str, title: str) -> tuple[str, str]:
    """A key may be a mere number, which another list has too."""
    return one_line(source), "" if is_link(source) else one_line(title)
