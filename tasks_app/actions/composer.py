"""What the boss types to a team: a goal, `@Name task`, or a slash command."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from asgiref.sync import async_to_sync
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from employees.models import Employee
from employees.roster.actions import reset_employees
from jaw_web.access.caller import Caller
from jaw_web.errors import Invalid, Refused
from jaw_web.names import name_key, no_such
from jaw_web.pages import whole_number
from jaw_web.wording import translated
from tasks_app.actions import shipping, task_create, tasks, team_lifecycle
from tasks_app.actions.approvals import approve
from tasks_app.actions.inbox import broadcast
from tasks_app.models import Member, Shipment, Task, Team
from tasks_app.state.authors import possible_authors
from tasks_app.state.dependencies import listed
from tasks_app.state.task_draft import TaskDraft, title_and_description
from tasks_app.state.task_queries import get_task
from tasks_app.state.team_queries import members_of, top_leader

if TYPE_CHECKING:
    from django.utils.functional import _StrOrPromise

LONGEST_NAME_WORDS = 32

Rows = list[tuple[str, str]]
Answer = Task | Rows | str  # a task to open, a table to show, or a sentence


@dataclass(frozen=True)
class Command:
    name: str
    about: "_StrOrPromise"
    run: Callable[..., Answer]  # of the caller, the team, the argument and any attachments
    argument: str = ""
    takes_files: bool = False

    @property
    def usage(self) -> str:
        return f"{self.name} {self.argument}".strip()


def run_composer_text(caller: Caller, team: Team, text: str, attachments: Sequence[int] = ()) -> Answer:
    text = text.strip()
    if text.startswith("@"):
        names = [name for name, _about in _addressees(members_of(team))]
        (agent, *rivals), task = split_addressees(text, names)
        return task_create.dispatch(caller, team, agent=agent, also=rivals, text=task, attachments=attachments)
    # A goal may well start with a path.
    if re.match(r"/[^/\s]*(\s|$)", text):
        return _run_command(caller, team, text, attachments)
    if top_leader(team) is None and any(member.takes_open_tasks for member in members_of(team)):
        return _add_task(caller, team, text, attachments)
    return task_create.set_goal(caller, team, text, attachments)


def split_addressees(text: str, names: list[str]) -> tuple[list[str], str]:
    """The names in `@A @B text`, and the text. After the first, an unknown one is text, such as `@media`."""
    first, rest = split_leading_name(text[1:], names)
    found = [first]
    while rest.startswith("@") and (parts := split_leading_name(rest[1:], names))[0] in names:
        found.append(parts[0])
        rest = parts[1]
    return found, rest


def split_leading_name(text: str, names: Iterable[str]) -> tuple[str, str]:
    """The longest of `names` with which the text starts, else its first word; and the rest."""
    known = {name_key(" ".join(name.split())): name for name in names}
    for length in range(LONGEST_NAME_WORDS, 0, -1):
        words = text.split(maxsplit=length)
        said = " ".join(words[:length])
        if name := known.get(name_key(said)) or known.get(name_key(said.rstrip(",:"))):
            return name, "".join(words[length:])
    first, *rest = text.split(maxsplit=1) or [""]
    return first.rstrip(",:"), "".join(rest)


def completions(members: Sequence[Member]) -> list[tuple[str, str, object]]:
    """What the composer offers: the text to insert, how it is shown, and what it is."""
    only_judge = {member.name for member in members} - {member.name for member in possible_authors(members)}
    people = [(f"@{name}", f"@{name}", about) for name, about in _addressees(members) if name not in only_judge]
    return [*people, *((command.name, command.usage, command.about) for command in COMMANDS.values())]


def _addressees(members: Iterable[Member]) -> Rows:
    seated = {each.key: (each.name, f"{each.get_role_display()} · {each.profile.runtime}") for each in members}
    others = (employee for employee in Employee.objects.all() if employee.key not in seated)
    return [*seated.values(), *((employee.name, _describe(employee)) for employee in others)]


def _describe(employee: Employee) -> str:
    model = "" if employee.model == "default" else employee.model
    return " · ".join(filter(None, (employee.specialty, employee.runtime, model)))


def _run_command(caller: Caller, team: Team, text: str, attachments: Sequence[int]) -> Answer:
    name, argument = split_leading_name(text, COMMANDS)
    command = COMMANDS.get(name)
    if command is None:
        raise no_such(_("command"), text, COMMANDS)
    if bool(argument) != bool(command.argument):
        raise Invalid(_("Write it like this: %(usage)s") % {"usage": command.usage})
    if command.takes_files:
        return command.run(caller, team, argument, attachments)
    if attachments:
        raise Invalid(_("%(command)s takes no files. Remove them, or write a task.") % {"command": name})
    return command.run(caller, team, argument)


def _pause(caller: Caller, team: Team) -> str:
    team_lifecycle.pause(caller, team)
    return _("Paused. Nothing new starts until you resume.")


def _resume(caller: Caller, team: Team) -> str:
    team_lifecycle.resume(caller, team)
    return _("Resumed.")


def _merge(caller: Caller, team: Team) -> str:
    return merge_report(shipping.request_merge(caller, team))


def merge_report(shipment: Shipment) -> str:
    """For a page, which waits only for a quick check."""
    shipped = async_to_sync(shipping.outcome_of)(shipment, shipping.QUICK_CHECK_SECONDS)
    if shipped is None:
        return _("The check runs first. The merge goes ahead by itself if it passes.")
    count = len(shipped.task_ids)
    text = ngettext("Merged %(count)d task into %(target)s.", "Merged %(count)d tasks into %(target)s.", count)
    sentences = [text % {"count": count, "target": shipped.branch}, translated(shipped.note)]
    if shipped.needed:
        sentences.append(_("That includes %(tasks)s, which the others need.") % {"tasks": listed(shipped.needed)})
    if shipped.left_out:
        sentences.append(_("Left out for now: %(tasks)s.") % {"tasks": listed(shipped.left_out)})
    return " ".join(filter(None, sentences))


TEAM_ACTIONS = {"pause": _pause, "resume": _resume, "merge": _merge}


def _on_team(act: Callable[[Caller, Team], str]) -> Callable[[Caller, Team, str], Answer]:
    return lambda caller, team, _argument: act(caller, team)


def _on_task(act: Callable[[Caller, Task], Task]) -> Callable[[Caller, Team, str], Answer]:
    return lambda caller, team, number: act(caller, get_task(team, whole_number(number.removeprefix("#"))))


def _approve(caller: Caller, team: Team, argument: str) -> Task:
    """The page adds the version that it shows after the id."""
    number, _space, version = argument.partition(" ")
    task = get_task(team, whole_number(number.removeprefix("#")))
    if task.version and not version:
        raise Refused(_("Open #%(id)s, and approve it there.") % {"id": task.pk})
    return approve(caller, task, version)


def _add_task(caller: Caller, team: Team, text: str, attachments: Sequence[int]) -> Task:
    draft = TaskDraft(**title_and_description(text), attachments=attachments)
    return task_create.create_tasks(caller, team, [draft])[0]


def _broadcast(caller: Caller, team: Team, text: str, attachments: Sequence[int]) -> str:
    count = len(broadcast(caller, team, text, attachments))
    return ngettext("Sent to %(count)d member.", "Sent to %(count)d members.", count) % {"count": count}


def _list_employees(*_unused: object) -> Rows:
    return [(employee.name, _describe(employee)) for employee in Employee.objects.all()]


def _reset_employees(caller: Caller, team: Team) -> str:
    reset_employees(caller)
    return _("The default employees are restored.")


def _help(*_unused: object) -> Rows:
    return [
        ("TEXT", _("Give the leader a goal or a question. With no leader, it is a task for any worker")),
        ("@NAME TEXT", _("Give one employee a task")),
        ("@NAME @NAME TEXT", _("Have several employees compete for a task, and pick the best attempt")),
        *((command.usage, str(command.about)) for command in COMMANDS.values()),
    ]


COMMANDS = {
    command.name: command
    for command in (
        Command("/task", gettext_lazy("Add a task for any worker"), _add_task, "TITLE", takes_files=True),
        Command("/approve", gettext_lazy("Approve a plan or a change"), _approve, "ID"),
        Command("/retry", gettext_lazy("Try a task again"), _on_task(tasks.retry), "ID"),
        Command("/cancel", gettext_lazy("Cancel a task"), _on_task(tasks.cancel), "ID"),
        Command("/broadcast", gettext_lazy("Send a message to every member"), _broadcast, "TEXT", takes_files=True),
        Command("/pause", gettext_lazy("Start nothing new"), _on_team(_pause)),
        Command("/resume", gettext_lazy("Carry on after a pause"), _on_team(_resume)),
        Command("/merge", gettext_lazy("Merge finished tasks into the target branch"), _on_team(_merge)),
        Command("/employee list", gettext_lazy("List the employees"), _list_employees),
        Command("/employee reset", gettext_lazy("Restore the default employees"), _on_team(_reset_employees)),
        Command("/help", gettext_lazy("Show what you can write here"), _help),
    )
}
