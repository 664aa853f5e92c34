"""`{% load reports %}`: the words and amounts of the pages around the board."""

import math

from django import template
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from jaw_web.wording import translated
from tasks_app.models import AuditEntry, Stage, Status, TeamState
from tasks_app.pages.team_forms import SettingsForm

register = template.Library()

DEEDS = {
    **dict(Status.choices),
    **dict(TeamState.choices),
    "created": _("Created"),
    "edited": _("Edited"),
    "unassigned": _("Unassigned"),
    "member seated": _("Member added"),
    "member replaced": _("Member replaced"),
    "schedule added": _("Schedule added"),
    "schedule edited": _("Schedule edited"),
    "schedule paused": _("Schedule paused"),
    "schedule resumed": _("Schedule resumed"),
    "schedule removed": _("Schedule removed"),
    "member removed": _("Member removed"),
    "member in trouble": _("Member in trouble"),
    "member back on duty": _("Back on duty"),
    "members back on duty": _("Back on duty"),
    "budget spent": _("Budget spent"),
    "reassigned": _("Reassigned"),
    "released": _("Released"),
    "retried": _("Retried"),
    "completed": _("Completed"),
    "picked": _("Picked"),
    "dismissed": _("Dismissed"),
    "reply": _("Reply"),
    "comment": _("Comment on a line"),
    "run stopped": _("Run stopped"),
    "worktree merged": _("Worktree merged"),
    "merged": _("Merged"),
    "merge waits": _("Merge waits"),
    "refused": _("Refused"),
    "called off": _("Called off"),
    "delivered": _("Delivered"),
    "worker lost": _("Worker lost"),
    "worker back": _("Worker back"),
}
PARTICULARS = dict(Stage.choices) | {name: field.label for name, field in SettingsForm.base_fields.items()}


@register.filter
def humanised(name: str) -> str:
    return gettext(capfirst(name.replace("_", " ")))


@register.filter
def deed(entry: AuditEntry) -> str:
    return str(DEEDS.get(entry.action) or humanised(entry.action))


@register.filter
def particulars(entry: AuditEntry) -> str:
    """The entry's detail, with stages and settings under the names that the pages give them."""
    if entry.action not in ("edited", "retried", Status.REVIEW):
        return translated(entry.detail)
    return ", ".join(str(PARTICULARS.get(word, word)) for word in translated(entry.detail).split(", "))


@register.filter
def raised(budget: float, spent: float | None) -> int:
    """A new budget to suggest: about twice the old one, or twice the spend if that has gone further."""
    return math.ceil(float(f"{2 * max(budget, spent or 0):.2g}"))
