"""A task as someone writes it, before it is on the board.

The attributes of `TaskDraft` that carry a `Field` are the ones that people write. The API, the tools, the forms, the
admin site, templates and import files follow them. A new one also needs a column on `Task`, and a flag in
`jaw_web/cli/commands/tasks.py`.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from textwrap import shorten
from typing import Annotated, Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from jaw_web import limits
from jaw_web.errors import Invalid, Refused, TooLarge
from jaw_web.fields import IDS, LINE, NUMBER, TEXT, Field, Fields, without
from jaw_web.names import clean_text
from tasks_app.models import Status, Task

LARGEST_PRIORITY = 2**31 - 1
HEADLINE_CHARACTERS = 120
TITLE = _("title")  # translated only for a refusal, not for each row of an import


def _title(name: str, value: str) -> str:
    title = " ".join(clean_text(value, what=TITLE, required=True).split())
    if len(title) > limits.TITLE_CHARACTERS:
        raise TooLarge(
            gettext("A title may have %(limit)s characters. Put the rest in the description.")
            % {"limit": limits.TITLE_CHARACTERS}
        )
    return title


def _text(name: str, value: str) -> str:
    return value and clean_text(value, what=name)


def _priority(name: str, value: int) -> int:
    if abs(value) > LARGEST_PRIORITY:
        raise Invalid(gettext("A priority must lie within ±%(limit)s.") % {"limit": LARGEST_PRIORITY})
    return value


@dataclass(frozen=True, kw_only=True)  # so that a new field may go anywhere among them
class TaskDraft:
    """In `depends_on` and `parent`, a number is a task's id and a string is another draft's `key`."""

    title: Annotated[
        str,
        Field(
            LINE,
            _title,
            _("Title"),
            section="text",
            attrs={"required": True, "autofocus": True, "maxlength": limits.TITLE_CHARACTERS},
        ),
    ] = field(kw_only=False)
    description: Annotated[
        str,
        Field(
            TEXT,
            _text,
            _("Description"),
            section="text",
            attrs={"placeholder": _("What to do, and what the agent needs to know")},
            about="All that the member needs: it sees nothing of your conversation.",
        ),
    ] = ""
    dod: Annotated[
        str,
        Field(
            TEXT,
            _text,
            _("Definition of done"),
            section="text",
            attrs={"class": "short", "placeholder": _("What a reviewer should be able to confirm")},
            about="The definition of done, as statements that a reviewer can check.",
        ),
    ] = ""
    agent: Annotated[
        str,
        Field(
            LINE, label=_("Member"), section="row", about="The member who must do it. Leave it out for any free worker."
        ),
    ] = ""
    priority: Annotated[
        int, Field(NUMBER, _priority, _("Priority (higher first)"), section="row", about="Higher starts first.")
    ] = 0
    depends_on: Annotated[
        Sequence[int | str], Field(IDS, label=_("Depends on"), section="row", attrs={"placeholder": "#3, #7"})
    ] = ()
    attachments: Sequence[int] = ()
    backlog: bool = False
    key: str = ""
    parent: int | str | None = None
    status: str = ""  # with `result`, for importing finished tasks
    result: str = ""
    source: str = ""

    @cached_property
    def columns(self) -> dict[str, Any]:
        """What is stored in the task's own row, checked."""
        return {name: clean(name, getattr(self, name)) for name, clean in _CLEANERS.items()}

    def checked(self) -> "TaskDraft":
        """Refuses a bad value now, for a caller that can say where in a file it stands."""
        self.columns  # noqa: B018
        return self

    def refusals(self) -> list[str]:
        """One for each bad value, where `checked` stops at the first."""
        with suppress(Refused):
            self.checked()
            return []
        found = []
        for name, clean in _CLEANERS.items():
            try:
                clean(name, getattr(self, name))
            except Refused as refusal:
                found.append(str(refusal))
        return found


TASK_FIELDS: Fields = {
    name: hint.__metadata__[0] for name, hint in TaskDraft.__annotations__.items() if hasattr(hint, "__metadata__")
}
TASK_COLUMNS = without(TASK_FIELDS, "agent", "depends_on")  # those two are links to other rows
TASK_DEFAULTS = {name: getattr(TaskDraft, name, None) for name in TASK_FIELDS}
_CLEANERS = {name: each.clean for name, each in TASK_COLUMNS.items()} | {"result": _text, "source": _text}


def title_and_description(text: str) -> dict[str, Any]:
    """A title and a description for a task that was given as one text."""
    text = clean_text(text, what=gettext("task"), required=True)
    first_line = " ".join(text.partition("\n")[0][: 4 * HEADLINE_CHARACTERS].split())
    title = shorten(first_line, HEADLINE_CHARACTERS, placeholder="…")
    title = title if len(title) > 1 or title == first_line else f"{first_line[:HEADLINE_CHARACTERS]}…"
    return {"title": title, "description": "" if title == text else text}


def clean_fields(**given: Any) -> dict[str, Any]:
    """The fields that a user writes, less those that are None."""
    return {name: _CLEANERS[name](name, value) for name, value in given.items() if value is not None}


def as_written(task: Task) -> dict[str, Any]:
    """The present value of each of `TASK_FIELDS`."""
    # After a question, a failure or findings it goes back to its author, though it was open to anyone.
    is_kept_for_one = task.addressed or not (task.stage or task.status in (Status.IN_PROGRESS, Status.DONE))
    return {name: getattr(task, name) for name in TASK_COLUMNS} | {
        "agent": task.member.name if task.member and is_kept_for_one else "",
        "depends_on": sorted(task.depends_on.values_list("pk", flat=True)),
    }
