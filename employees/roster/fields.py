"""The fields of a profile, each declared once, and how what people give is checked and turned into columns."""

import re
import shlex
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from employees.models import Access, Employee, Profile
from employees.prompts.skills import find_skill, skills_folder
from employees.roster.queries import get_employee
from employees.runtimes.registry import RUNTIMES
from jaw_web.errors import Invalid, TooLarge
from jaw_web.fields import COMMAND, LINE, LINES, NUMBER, SWITCH, TEXT, Field, Kind
from jaw_web.names import clean_text, one_of

LINE_CHARACTERS = 200
LONGEST_SECONDS = 30 * 24 * 3600
VARIABLE_NAME = re.compile(r"[A-Za-z_*][A-Za-z0-9_*]*")
COLUMNS = {"role": "specialty"}


def clean_profile(**fields: Any) -> dict[str, Any]:
    """Columns for the fields that are given; None means not given. A new runtime resets the model and effort."""
    if unknown := fields.keys() - PROFILE.keys():
        raise Invalid(
            _("An employee has no field “%(field)s”. The fields are: %(fields)s.")
            % {"field": min(unknown), "fields": ", ".join(PROFILE)}
        )
    given = {
        COLUMNS.get(name, name): PROFILE[name].clean(name, value) for name, value in fields.items() if value is not None
    }
    if "runtime" not in given:
        return given
    return RUNTIMES[given["runtime"]].starting_choices | given


def changed_profile(profile: Profile, **fields: Any) -> dict[str, Any]:
    """As `clean_profile`, for a profile that exists: naming the runtime that it has resets nothing."""
    if (fields.get("runtime") or "").strip().lower() == profile.runtime:
        fields["runtime"] = None
    return clean_profile(**fields)


def require_command(runtime: str, command: str) -> None:
    if not RUNTIMES[runtime].binary and not command:
        raise Invalid(_("The runtime %(runtime)s runs a program of your own. Give its command.") % {"runtime": runtime})


def clean_variable_names(names: Iterable[str]) -> list[str]:
    cleaned = _distinct(names)
    for name in cleaned:
        # Only the part before "=" is repeated: the rest is likely a secret.
        shown = {"name": name.partition("=")[0][:LINE_CHARACTERS]}
        if not VARIABLE_NAME.fullmatch(name):
            raise Invalid(
                _("Give only the name of the variable “%(name)s”. Its value comes from the panel's environment.")
                % shown
            )
        if name.upper().startswith("JAW_"):
            raise Invalid(_("%(name)s is the panel's own variable and never reaches a run. Leave it out.") % shown)
    return cleaned


def clean_folders(folders: Iterable[str]) -> list[str]:
    """They need not exist here: in a cluster they are on the member's host."""
    cleaned = _distinct(folders)
    for folder in cleaned:
        if not folder.startswith(("/", "~/")) or not folder.isprintable():
            raise Invalid(
                _("“%(folder)s” is not a full path. Start it with / or ~/.") % {"folder": folder[:LINE_CHARACTERS]}
            )
    return _distinct(str(Path(folder).expanduser()) for folder in cleaned)


def _distinct(values: Iterable[str]) -> list[str]:
    return [value for value in dict.fromkeys(each.strip() for each in values) if value]


def _line(text: str, what: str, limit: int = LINE_CHARACTERS) -> str:
    line = " ".join(clean_text(text, what=what).split())
    if len(line) > limit:
        raise TooLarge(_("The %(what)s may have %(limit)s characters. Shorten it.") % {"what": what, "limit": limit})
    return line


def _argument(text: str, what: str, limit: int = LINE_CHARACTERS) -> str:
    argument = _line(text, what, limit)
    if argument.startswith("-"):
        raise Invalid(_("The %(what)s starts with -, so the CLI would read it as an option.") % {"what": what})
    return argument


def _skills(names: Iterable[str]) -> list[str]:
    return _distinct(find_skill(name, skills_folder()).name for name in _distinct(names))


def _command(text: str) -> str:
    command = clean_text(text, what=_("command"))
    try:
        shlex.split(command)
    except ValueError:
        raise Invalid(_("The command has an unclosed quote or ends with a backslash. Correct it.")) from None
    return command


def _seconds(value: int) -> int:
    if not 0 <= value <= LONGEST_SECONDS:
        raise Invalid(_("A time limit is 0 (none) to %(limit)s seconds.") % {"limit": LONGEST_SECONDS})
    return value


def _fallback(name: str) -> Employee | None:
    return get_employee(name) if name.strip() else None


def _field(kind: Kind, clean: Callable[[Any], Any], *, secret: bool = False) -> Field:
    return Field(kind, lambda _name, value: clean(value), secret=secret)


PROFILE = {
    "runtime": _field(LINE, lambda name: one_of(name, RUNTIMES, what=_("runtime"))),
    "model": _field(LINE, lambda name: _argument(name, _("model")) or "default"),
    "effort": _field(LINE, lambda name: _argument(name, _("effort"), 32).lower()),
    "role": _field(LINE, lambda text: _line(text, _("role"))),
    "instructions": _field(TEXT, lambda text: clean_text(text, what=_("text of the instructions")), secret=True),
    "skills": _field(LINES, _skills),
    "command": _field(COMMAND, _command, secret=True),
    "access": _field(LINE, lambda level: one_of(level, Access.values, what=_("access level"))),
    "writable": _field(LINES, clean_folders, secret=True),
    "env": _field(LINES, clean_variable_names, secret=True),
    "own_tools": _field(SWITCH, bool),
    "fallback": _field(LINE, _fallback),
    "timeout": _field(NUMBER, _seconds),
    "silence": _field(NUMBER, _seconds),
}
