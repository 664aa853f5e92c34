"""`{{variables}}`. They are filled in after parsing and in one pass, so a value is never YAML or another variable."""

import re
from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from jaw_web.errors import Invalid
from jaw_web.fields import COMMAND
from jaw_web.validation import field_key
from tasks_app.state.team_settings import SETTINGS

VARIABLE = re.compile(r"(?P<escape>\\)?(?P<whole>\{\{\s*(?P<name>[^\W\d][\w-]*)\s*\}\})")
BUILT_IN = ("goal", "team_name", "agent_id", "leader_id")
COMMAND_FIELDS = ("command", *(each.alias or name for name, each in SETTINGS.items() if each.kind is COMMAND))


def used_in(data: Any) -> set[str]:
    if isinstance(data, str):
        return {field_key(match["name"]) for match in VARIABLE.finditer(data) if not match["escape"]}
    children = data.values() if isinstance(data, dict) else data or ()
    return {name for child in children for name in used_in(child)}


def fill(data: Any, values: Mapping[str, str], field: str = "") -> Any:
    """A variable that has no value stays as it is written."""
    if isinstance(data, dict):
        return {key: fill(value, values, key) for key, value in data.items()}
    if isinstance(data, list):
        return [fill(value, values, field) for value in data]
    if data is None:
        return None
    if field in COMMAND_FIELDS and (names := used_in(data)) and (names & {*BUILT_IN} or not VARIABLE.fullmatch(data)):
        raise Invalid(
            _("%(field)s: text is never pasted into a command. Make the whole command one variable of your own.")
            % {"field": field}
        )
    return VARIABLE.sub(
        lambda match: match["whole"] if match["escape"] else values.get(field_key(match["name"]), match[0]), data
    )
