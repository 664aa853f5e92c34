"""What a filled-in template asks for, checked and put in the terms of the actions."""

from collections.abc import Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from employees.roster.fields import clean_profile, require_command
from employees.roster.queries import get_employee
from jaw_web.access.caller import RESERVED_NAMES
from jaw_web.errors import Invalid
from jaw_web.names import clean_name, name_key, no_such
from jaw_web.shapes import given
from jaw_web.validation import blaming
from tasks_app.models import Role
from tasks_app.state.task_draft import TaskDraft, title_and_description
from tasks_app.state.team_settings import clean_settings
from tasks_app.team_templates.document import read_text
from tasks_app.team_templates.schema import Agent, Definition

PROFILE_FIELDS = {"runtime", "model", "effort", "access", "command", "skills"}


@dataclass(frozen=True)
class Blueprint:
    settings: dict[str, Any]
    members: dict[str, dict[str, Any]]  # the arguments of `spawn`, by the agent's place in the file; superiors first
    goal: str  # for the leader, if there is one
    tasks: list[TaskDraft]


def draw_up(
    definition: Definition,
    folder: Path,
    goal: str,
    about_goal: set[int],
    profiles: Mapping[str, Mapping[str, str]],
    chosen: Mapping[str, Any],
) -> Blueprint:
    """`about_goal` holds the places of the tasks that mean nothing without a goal. `chosen` settings win."""
    with blaming("team"):
        settings = clean_settings(given(definition.team))
    settings |= chosen
    places = _places(definition.agents)
    tasks = _tasks(definition, places, left_out=set() if goal else set(about_goal))
    members = {}
    for index in _joining_order(definition, places, settings.get("max_depth", 1)):
        agent = definition.agents[index]
        with blaming(f"agents[{index}]"):
            members[f"agents[{index}]"] = _member_options(agent, definition, folder, profiles.get(agent.role, {}))
    led = any(member["role"] == Role.LEADER for member in members.values())
    if goal and not led and not tasks:
        wording = title_and_description(goal)
        tasks = [TaskDraft(wording["title"], description=wording["description"])]
    defaults = {
        "description": definition.description,
        "budget_tokens": definition.default_budget or None,
        "max_members": max(definition.default_max_agents, len(members)) if definition.default_max_agents else None,
    }
    return Blueprint(clean_settings(defaults) | settings, members, goal if led else "", tasks)


def _places(agents: list[Agent]) -> dict[str, int]:
    places: dict[str, int] = {}
    for index, agent in enumerate(agents):
        with blaming(f"agents[{index}].id"):
            if name_key(agent.id) in RESERVED_NAMES:
                raise Invalid(_("The name “%(name)s” is the panel's own. Choose another.") % {"name": agent.id})
            if places.setdefault(name_key(clean_name(agent.id)), index) != index:
                raise Invalid(_("“%(id)s” is used twice. Give each its own id.") % {"id": agent.id})
    return places


def _place_of(name: str, places: dict[str, int], kind: str, field: str) -> int:
    with blaming(field):
        if name_key(name) not in places:
            raise no_such(kind, name, places)
    return places[name_key(name)]


def _in_order(graph: dict[int, list[int]], field: str) -> list[int]:
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError as cycle:
        where = field.format(cycle.args[1][0])
        raise Invalid(_("%(field)s: this goes round in a circle. Remove one link.") % {"field": where}) from None


def _joining_order(definition: Definition, places: dict[str, int], max_depth: int) -> list[int]:
    """An agent that does not start by itself is seated only if a task or another agent needs it."""
    agents = definition.agents
    superiors = {
        index: [_place_of(agent.reports_to, places, _("agent"), f"agents[{index}].reports_to")]
        if agent.reports_to
        else []
        for index, agent in enumerate(agents)
    }
    seated = {index for index, agent in enumerate(agents) if agent.auto_spawn}
    seated |= {places[name_key(task.owner)] for task in definition.tasks if task.owner}
    depths: dict[int, int] = {}
    order = _in_order(superiors, "agents[{}].reports_to")
    for index in order:
        if any(agents[superior].role != Role.LEADER for superior in superiors[index]):
            raise Invalid(_("%(field)s: only a leader has reports.") % {"field": f"agents[{index}].reports_to"})
        depths[index] = max((depths[superior] + 1 for superior in superiors[index]), default=0)
    for index in reversed(order):
        seated.update(superiors[index] if index in seated else ())
    deepest = max((depths[index] + (agents[index].role == Role.LEADER) for index in seated), default=1)
    if deepest > max_depth:
        raise Invalid(_("team.max_depth: this org chart needs %(depth)s. Set it.") % {"depth": deepest})
    return sorted(seated, key=lambda index: (agents[index].role != Role.LEADER, depths[index], index))


def _member_options(agent: Agent, definition: Definition, folder: Path, by_role: Mapping[str, str]) -> dict[str, Any]:
    profile = {name: value for name, value in agent.model_dump(include=PROFILE_FIELDS).items() if value}
    if agent.employee:
        with blaming("employee"):
            get_employee(agent.employee)
    elif agent.command:
        profile.setdefault("runtime", "command")
    elif not agent.runtime:
        profile = {name: value for name, value in by_role.items() if value} | profile
    if definition.default_timeout_seconds:
        profile["timeout"] = definition.default_timeout_seconds
    if agent.system_prompt_file:
        with blaming("system_prompt_file"):
            profile["instructions"] = _prompt_file(folder, agent.system_prompt_file)
    for name, value in profile.items():
        with blaming(name):
            cleaned = clean_profile(**{name: value})
            if name == "runtime" and not agent.employee:
                require_command(cleaned["runtime"], profile.get("command", ""))
    if agent.gate and agent.role != Role.REVIEWER:
        raise Invalid(_("gate: only a reviewer keeps a gate. Set `role: reviewer`."))
    with blaming("stand_in"):
        stand_in = clean_profile(**agent.stand_in.model_dump()) if agent.stand_in else None
    return profile | {
        "name": agent.id,
        "role": agent.role,
        "brief": agent.task or agent.description,
        "employee": agent.employee or None,
        "gate": agent.gate,
        "reports_to": agent.reports_to or None,
        "stand_in": stand_in,
        "on_call": agent.on_call or not agent.auto_spawn,
    }


def _prompt_file(folder: Path, name: str) -> str:
    """Only from beside the template: one from elsewhere must not send the user's other files to a model."""
    if not name.isprintable() or not (folder / name).resolve().is_relative_to(folder.resolve()):
        raise Invalid(_("The file must be inside %(folder)s. Copy it there.") % {"folder": folder})
    return read_text(folder / name)


def _tasks(definition: Definition, agents: dict[str, int], left_out: set[int]) -> list[TaskDraft]:
    places: dict[str, int] = {}
    for index, task in enumerate(definition.tasks):
        if task.id and places.setdefault(name_key(task.id), index) != index:
            raise Invalid(f"tasks[{index}].id: " + _("“%(id)s” is used twice. Give each its own id.") % {"id": task.id})
        if task.owner:
            _place_of(task.owner, agents, _("agent"), f"tasks[{index}].owner")
    needs = {
        index: [_place_of(name, places, _("task"), f"tasks[{index}].depends_on") for name in task.depends_on]
        for index, task in enumerate(definition.tasks)
    }
    for index in _in_order(needs, "tasks[{}].depends_on"):
        if left_out.intersection(needs[index]):
            left_out.add(index)
    drafts = []
    for index, task in enumerate(definition.tasks):
        if index not in left_out:
            draft = TaskDraft(
                key=f"tasks[{index}]",
                title=task.subject,
                agent=task.owner,
                depends_on=[f"tasks[{need}]" for need in needs[index]],
                **given(task, "subject", "owner", "id", "depends_on"),
            )
            with blaming(draft.key):
                drafts.append(draft.checked())
    return drafts
