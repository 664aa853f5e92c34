"""Checking a team's settings as users give them."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from employees.roster.fields import clean_variable_names
from jaw_web import limits
from jaw_web.errors import Invalid
from jaw_web.names import clean_text

LARGEST_COUNT = 2**31 - 1
LARGEST_BUDGET = 2**62


def clean_settings(given: dict[str, Any]) -> dict[str, Any]:
    if unknown := given.keys() - CLEANERS.keys():
        raise Invalid(
            _("A team has no setting “%(name)s”. Choose from: %(choices)s.")
            % {"name": min(unknown), "choices": ", ".join(CLEANERS)}
        )
    return {name: CLEANERS[name](name, value) for name, value in given.items()}


def _text(name: str, value: str | None) -> str:
    return clean_text(value or "", what=name, limit=limits.MESSAGE_BYTES)


def _git_word(name: str, value: str | None) -> str:
    word = _text(name, value)
    if word.startswith("-") or not word.isprintable() or len(word) > 255:
        raise Invalid(_("“%(value)s” cannot be a git %(name)s.") % {"value": word[:80], "name": name})
    return word


def _words(name: str, values: Sequence[str] | None) -> list[str]:
    return list(dict.fromkeys(filter(None, (_text(name, value) for value in values or ()))))


def _paths(name: str, values: Sequence[str] | None) -> list[str]:
    paths = [Path(word).expanduser() for word in _words(name, values)]
    for path in paths:
        if not path.is_absolute():
            raise Invalid(_("“%(path)s” in %(name)s is relative. Give the whole path.") % {"path": path, "name": name})
    return list(map(str, paths))


def _globs(name: str, values: Sequence[str] | None) -> list[str]:
    globs = _words(name, values)
    for glob in globs:
        if glob.startswith("/") or ".." in Path(glob).parts:
            raise Invalid(_("“%(glob)s” leaves the repository. Name files inside it.") % {"glob": glob})
    return globs


def _switch(name: str, value: object) -> bool:
    return bool(value)


def _count(name: str, value: int | None) -> int:
    if value is None or not 1 <= value <= LARGEST_COUNT:
        raise Invalid(_("%(name)s must be a whole number of 1 or more.") % {"name": name})
    return value


def _optional_count(name: str, value: int | None) -> int | None:
    return _count(name, value) if value else None


def _budget(name: str, value: float | None) -> float | None:
    if value and not (math.isfinite(value) and 0 < value < LARGEST_BUDGET):
        raise Invalid(_("%(name)s must be above 0, or 0 for no budget.") % {"name": name})
    return value or None


CLEANERS: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys(("description", "setup", "check_command", "template"), _text),
    **dict.fromkeys(("remote", "target"), _git_word),
    **dict.fromkeys(("readable", "writable"), _paths),
    **dict.fromkeys(("plan_gate", "v1", "v2", "approval", "auto_merge", "parallel_checks"), _switch),
    **dict.fromkeys(("max_rounds", "max_depth", "check_timeout"), _count),
    **dict.fromkeys(("budget_tokens", "budget_usd"), _budget),
    "max_members": _optional_count,
    "copy": _globs,
    "env": lambda _name, names: clean_variable_names(names or ()),
}
