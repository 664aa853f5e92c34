"""A team's settings, each declared once. The API, the tools, the forms, the admin site and templates follow this list.

A new one needs a column on `Team`, an entry here, and a flag in `jaw_web/cli/commands/teams.py`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from employees.roster.fields import clean_variable_names
from jaw_web import limits
from jaw_web.errors import Invalid
from jaw_web.fields import COMMAND, COUNT, DECIMAL_LIMIT, LIMIT, LINES, SWITCH, TEXT, WORD, Field
from jaw_web.names import clean_text

LARGEST_COUNT = 2**31 - 1
LARGEST_BUDGET = 2**62

# The sections of the Team tab and of the admin site.
SECTIONS = {
    "gates": _("Gates"),
    "repository": _("Repository"),
    "limits": _("Limits"),
    "access": _("Access"),
}


@dataclass(frozen=True, kw_only=True)
class Setting(Field):
    affects_checks: bool = False  # after a change, the checks may end otherwise
    left_to_the_person: bool = False  # the boss agent's `create_team` does not take it


def clean_settings(given: dict[str, Any]) -> dict[str, Any]:
    if unknown := given.keys() - SETTINGS.keys():
        raise Invalid(
            gettext("A team has no setting “%(name)s”. Choose from: %(choices)s.")
            % {"name": min(unknown), "choices": ", ".join(SETTINGS)}
        )
    return {name: SETTINGS[name].clean(SETTINGS[name].alias or name, value) for name, value in given.items()}


def _text(name: str, value: str | None) -> str:
    return clean_text(value or "", what=name, limit=limits.MESSAGE_BYTES)


def _git_word(name: str, value: str | None) -> str:
    word = _text(name, value)
    if word.startswith("-") or not word.isprintable() or len(word) > 255:
        raise Invalid(gettext("“%(value)s” cannot be a git %(name)s.") % {"value": word[:80], "name": name})
    return word


def _words(name: str, values: Sequence[str] | None) -> list[str]:
    return list(dict.fromkeys(filter(None, (_text(name, value) for value in values or ()))))


def _paths(name: str, values: Sequence[str] | None) -> list[str]:
    paths = [Path(word).expanduser() for word in _words(name, values)]
    for path in paths:
        if not path.is_absolute():
            raise Invalid(
                gettext("“%(path)s” in %(name)s is relative. Give the whole path.") % {"path": path, "name": name}
            )
    return list(map(str, paths))


def _globs(name: str, values: Sequence[str] | None) -> list[str]:
    globs = _words(name, values)
    for glob in globs:
        if glob.startswith("/") or ".." in Path(glob).parts:
            raise Invalid(gettext("“%(glob)s” leaves the repository. Name files inside it.") % {"glob": glob})
    return globs


def _folder(name: str, value: str | None) -> str:
    return next((Path(folder).as_posix() for folder in _globs(name, [value or ""]) if Path(folder).parts), "")


def _switch(name: str, value: object) -> bool:
    return bool(value)


def _count(name: str, value: int | None) -> int:
    if value is None or not 1 <= value <= LARGEST_COUNT:
        raise Invalid(gettext("%(name)s must be a whole number of 1 or more.") % {"name": name})
    return value


def _optional_count(name: str, value: int | None) -> int | None:
    return _count(name, value) if value else None


def _budget(name: str, value: float | None) -> float | None:
    if value and not 0 < value < LARGEST_BUDGET:
        raise Invalid(gettext("%(name)s must be above 0, or 0 for no budget.") % {"name": name})
    return value or None


SETTINGS = {
    "check_command": Setting(
        COMMAND,
        _text,
        _("Check command"),
        _("The panel runs it on every change, and merges only what passes."),
        section="gates",
        alias="check",
        about="The command that every change must pass, such as `pytest -q`.",
        affects_checks=True,
    ),
    "parallel_checks": Setting(
        SWITCH,
        _switch,
        _("Run checks in parallel"),
        _("Only for tests that share no database or port."),
        section="gates",
    ),
    "plan_gate": Setting(
        SWITCH, _switch, _("Plan first"), _("The first run only plans, and the plan needs approval."), section="gates"
    ),
    "v1": Setting(
        SWITCH,
        _switch,
        _("V1 review"),
        _("A reviewer checks every task against its definition of done."),
        section="gates",
    ),
    "v2": Setting(
        SWITCH,
        _switch,
        _("V2 review"),
        _("A second reviewer judges the whole change with fresh eyes."),
        section="gates",
    ),
    "approval": Setting(
        SWITCH,
        _switch,
        _("Ask for my approval"),
        _("Each task waits for your click before it is merged."),
        section="gates",
        about="Each task waits for the user's approval before it is merged.",
    ),
    "description": Setting(TEXT, _text, _("Description"), section="repository", attrs={"class": "short"}),
    "target": Setting(
        WORD,
        _git_word,
        _("Target branch"),
        _("Finished work is merged into it on your word."),
        section="repository",
        about="The user's branch that finished work is for. By default, the one that is checked out.",
    ),
    "remote": Setting(
        WORD,
        _git_word,
        _("Remote"),
        _("A git URL. Workers on other machines need one."),
        section="repository",
        secret=True,
    ),
    "auto_merge": Setting(
        SWITCH,
        _switch,
        _("Merge automatically"),
        _("Finished work goes to the target branch without a click."),
        section="repository",
        left_to_the_person=True,  # like every merge into the user's branch
    ),
    "workdir": Setting(
        WORD,
        _folder,
        _("Working folder"),
        _("The set-up and the check run in this folder of the repository. Leave it empty for the top."),
        section="repository",
        about="The folder of the repository in which the set-up and the check run, such as packages/billing.",
        affects_checks=True,
    ),
    "setup": Setting(
        COMMAND,
        _text,
        _("Set-up command"),
        _("Installs dependencies in each new worktree."),
        section="repository",
        about="The command that prepares a fresh checkout, such as `npm ci`.",
        secret=True,
        affects_checks=True,
    ),
    "preview": Setting(
        COMMAND,
        _text,
        _("Preview command"),
        _("Serves a task on the port $JAW_PORT, so that you can try it."),
        section="repository",
        about="The command that serves the project on $JAW_PORT, for previews of tasks.",
        secret=True,
    ),
    "copy": Setting(
        LINES,
        _globs,
        _("Files to copy"),
        _("Ignored files, such as .env. One pattern to a line."),
        section="repository",
        about="Patterns of ignored files to copy into each worktree, such as .env.",
        secret=True,
        affects_checks=True,
        left_to_the_person=True,  # it hands runs the secrets of the checkout
    ),
    "allow_bulk": Setting(
        SWITCH,
        _switch,
        _("Allow links and bulk"),
        _("Changes may hold links that lead out of the repository, huge files, and many thousands of files."),
        section="repository",
        left_to_the_person=True,
    ),
    "budget_tokens": Setting(
        LIMIT, _budget, _("Token budget"), section="limits", about="Work stops at this many tokens. 0 is no budget."
    ),
    "budget_usd": Setting(
        DECIMAL_LIMIT,
        _budget,
        _("Budget in dollars"),
        section="limits",
        about="Work stops at this many dollars. 0 is no budget.",
    ),
    "check_timeout": Setting(
        COUNT, _count, _("Seconds per check"), section="limits", about="Seconds that a check or the set-up may take."
    ),
    "max_rounds": Setting(
        COUNT, _count, _("Attempts per task"), section="limits", about="Attempts at the gates before a task fails."
    ),
    "max_members": Setting(
        LIMIT, _optional_count, _("Most members"), section="limits", about="The most members. 0 is no limit."
    ),
    "max_depth": Setting(COUNT, _count, _("Levels of delegation"), section="limits", about="Levels of delegation."),
    "env": Setting(
        LINES,
        lambda _name, names: clean_variable_names(names or ()),
        _("Environment variables"),
        _("Names of the secrets that runs may see."),
        section="access",
        secret=True,
        affects_checks=True,
        left_to_the_person=True,  # like all that widens what a run can reach
    ),
    "readable": Setting(
        LINES,
        _paths,
        _("Readable paths"),
        _("Hidden paths that runs may read."),
        section="access",
        secret=True,
        left_to_the_person=True,
    ),
    "writable": Setting(
        LINES,
        _paths,
        _("Writable folders"),
        _("Folders that runs may write, beside a worktree."),
        section="access",
        secret=True,
        left_to_the_person=True,
    ),
    "sockets": Setting(
        LINES,
        _paths,
        _("Sockets"),
        _("Unix sockets that runs may use, such as a database's."),
        section="access",
        secret=True,
        left_to_the_person=True,
    ),
}
