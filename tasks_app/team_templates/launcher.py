"""Turning a template into a team. All that can be checked is checked before anything is made."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Invalid
from jaw_web.names import clean_text
from jaw_web.validation import blaming, field_key
from tasks_app.actions import team_lifecycle
from tasks_app.actions.members import spawn
from tasks_app.actions.task_create import create_tasks, set_goal
from tasks_app.actions.teams import create_team, edit_team, free_team_name
from tasks_app.models import Team
from tasks_app.state.team_settings import clean_settings
from tasks_app.team_templates import document
from tasks_app.team_templates.blueprint import Blueprint, draw_up
from tasks_app.team_templates.catalog import Template, define, get_template
from tasks_app.team_templates.runtime_choice import on_runtime
from tasks_app.team_templates.variables import used_in


def launch(
    caller: Caller,
    name: str,
    *,
    goal: str = "",
    variables: Mapping[str, str] | None = None,
    repo: str | None = None,
    settings: Mapping[str, Any] | None = None,
    runtime: str = "",
    model: str = "",
    profiles: Mapping[str, Mapping[str, str]] | None = None,
) -> Team:
    """`settings`, `runtime` and `model` win over the template.

    `profiles`, by role, serve only the seats that name no runtime.
    """
    caller.require_owner(_("launch a template"))
    template = get_template(name)
    values = _values(template, goal, variables or {})
    chosen = clean_settings(dict(settings or {}))
    with blaming(template.file.name):
        data = document.parse(template.text)
        definition = define(data, values)
        about_goal = {index for index, task in enumerate(data.get("tasks", ())) if "goal" in used_in(task)}
        blueprint = draw_up(definition, template.file.parent, values["goal"], about_goal, profiles or {}, chosen)
    blueprint = replace(blueprint, members=on_runtime(blueprint.members, runtime, model))
    repo = repo if definition.repository else None
    team = create_team(caller, values["team_name"], repo=repo, template=template.name, **blueprint.settings)
    try:
        with blaming(template.file.name), writing():
            _staff(caller, team, blueprint)
    except Exception:
        team_lifecycle.destroy(caller, team)
        raise
    return Team.objects.get(pk=team.pk)


def _values(template: Template, goal: str, variables: Mapping[str, str]) -> dict[str, str]:
    given = {field_key(name): value for name, value in variables.items()}
    known = ["goal", "team_name", *template.variables]
    for name in given:
        if name not in known:
            raise Invalid(
                _("%(file)s has no variable “%(name)s”. Its variables are: %(names)s.")
                % {"file": template.file.name, "name": name[:80], "names": ", ".join(known)}
            )
    values = {name: value for name, value in template.variables.items() if value is not None} | given
    if missing := template.variables.keys() - values.keys():
        raise Invalid(
            _("%(file)s uses {{%(name)s}}, which has no value. Give that variable a value.")
            % {"file": template.file.name, "name": min(missing)}
        )
    return values | {
        "goal": clean_text(goal or values.get("goal", ""), what=_("goal")),
        "team_name": given.get("team_name", "").strip() or free_team_name(values.get("team_name") or template.name),
    }


def _staff(caller: Caller, team: Team, blueprint: Blueprint) -> None:
    for place, member in blueprint.members.items():
        with blaming(place):
            spawn(caller, team, run_brief=False, **member)
    # Seating a reviewer turns on its gate, even one that was asked to be off.
    if off := {gate: False for gate in ("v1", "v2") if blueprint.settings.get(gate) is False}:
        team = edit_team(caller, team, **off)
    parent = set_goal(caller, team, blueprint.goal).pk if blueprint.goal else None
    if blueprint.tasks:
        with blaming("tasks"):
            create_tasks(caller, team, [replace(draft, parent=parent) for draft in blueprint.tasks])
