"""A task as someone writes it, before it is on the board."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from jaw_web import limits
from jaw_web.errors import Invalid, TooLarge
from jaw_web.names import clean_text

LARGEST_PRIORITY = 2**31 - 1
HEADLINE_CHARACTERS = 120
TITLE = gettext_lazy("title")  # translated only for a refusal, not for each row of an import


@dataclass(frozen=True)
class TaskDraft:
    """In `depends_on` and `parent`, a number is a task's id and a string is another draft's `key`."""

    title: str
    description: str = ""
    dod: str = ""
    priority: int = 0
    depends_on: Sequence[int | str] = ()
    agent: str = ""
    backlog: bool = False
    key: str = ""
    parent: int | str | None = None
    status: str = ""  # with `result`, for importing finished tasks
    result: str = ""


def title_and_description(text: str) -> dict[str, Any]:
    """A title and a description for a task that was given as one text."""
    text = clean_text(text, what=_("task"), required=True)
    first_line = " ".join(text.partition("\n")[0][: 4 * HEADLINE_CHARACTERS].split())
    title = shorten(first_line, HEADLINE_CHARACTERS, placeholder="…")
    title = title if len(title) > 1 or title == first_line else f"{first_line[:HEADLINE_CHARACTERS]}…"
    return {"title": title, "description": "" if title == text else text}


def clean_fields(**given: Any) -> dict[str, Any]:
    """The fields that a user writes, less those that are None."""
    fields = {name: value for name, value in given.items() if value is not None}
    for name in fields.keys() & {"description", "dod", "result"}:
        fields[name] = clean_text(fields[name], what=name)
    if "title" in fields:
        fields["title"] = " ".join(clean_text(fields["title"], what=TITLE, required=True).split())
        if len(fields["title"]) > limits.TITLE_CHARACTERS:
            raise TooLarge(
                _("A title may have %(limit)s characters. Put the rest in the description.")
                % {"limit": limits.TITLE_CHARACTERS}
            )
    if abs(fields.get("priority", 0)) > LARGEST_PRIORITY:
        raise Invalid(_("A priority must lie within ±%(limit)s.") % {"limit": LARGEST_PRIORITY})
    return fields
