"""What a check finds at the path of the user's checkout: the task's files, and never the checkout's own code."""

import os
import re
import sys
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from employees.keeper.control import strongest_means
from employees.keeper.replacing import Replacement
from employees.models import Profile
from employees.runs.environment import DENIAL, MISSING
from employees.runs.launching import Workplace
from employees.runs.trust import REFUSAL, users_virtualenvs
from jaw_web.phrase import Phrase
from tasks_app.git import GitError, Repository
from tasks_app.models import Team
from tasks_app.workspaces.paths import checkout_of

PYTHON_HOOK = Path(__file__).with_name("python_hook")
SIGNS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
INSTALLS = re.compile(r"\b(install|sync|npm ci)\b")


def for_a_check(workplace: Workplace, team: Team, command: str) -> Workplace:
    # Python trusts cached bytecode whose source has the same size and second, as two commits' files can.
    workplace = replace(workplace, variables=workplace.variables | {"PYTHONDONTWRITEBYTECODE": "1"})
    if not (checkout := checkout_of(team)) or not checkout.is_dir():
        return workplace
    repository = Repository(checkout)
    checkouts = _checkouts(repository)
    named = "\n".join([team.setup, command, os.environ.get("PATH", "")])
    opened = [Path(path).resolve() for path in (*team.readable, *team.writable, *team.sockets)]
    replacements = {
        each: Replacement(each, workplace.cwd, kept=_kept(each, named, opened))
        for each in checkouts
        if not Path.home().is_relative_to(each)  # a repository of dotfiles holds the toolchains too
    }
    if (own := replacements.get(repository.path)) and _can_take_its_place(own, team, command, named, opened):
        replacements = {path: each for path, each in replacements.items() if not path.is_relative_to(own.folder)}
        replacements[own.folder] = replace(own, whole=True, moved=_borrow_history(own, repository.common_dir))
        workplace = _with_users_virtualenvs(workplace)
    return _with_python_hook(replace(workplace, replacements=[*replacements.values()]), team.env, checkouts)


def for_an_agent(workplace: Workplace, team: Team, profile: Profile) -> Workplace:
    """It may read the checkout, but the Python tests that it runs must import the files that it works on or judges."""
    if not (checkout := checkout_of(team)) or not checkout.is_dir():
        return workplace
    checkouts = [each for each in _checkouts(Repository(checkout)) if not Path.home().is_relative_to(each)]
    if not checkouts or any(f"{each}/" in profile.command for each in checkouts):
        return workplace  # a task must not change the agent's own program
    return _with_python_hook(workplace, [*team.env, *profile.env], checkouts)


def place_hint(output: str, team: Team) -> str:
    """The cause of a failure that may come of where the check ran."""
    complaints = (line for line in output.splitlines() if DENIAL.search(line) or MISSING.search(line))
    if team.repo and any(f"{team.repo}/" in line for line in complaints):
        return Phrase(
            "The check asked for a file under %(checkout)s. It cannot read your checkout's own files there, so that "
            "it never passes on code that is not the task's. If the project is installed or linked from there, "
            "install it in the team's set-up command instead. Add any other file to the team's readable paths or "
            "copied files.",
            checkout=team.repo,
        )
    if REFUSAL.search(output):
        return Phrase(
            "A tool does not trust the folder that the check ran in. Trust your checkout in that tool. If that is "
            "not enough, have the check's command trust its own folder first."
        )
    return ""


def _checkouts(repository: Repository) -> list[Path]:
    return [each.resolve() for each in repository.checkouts() if (each / ".git").exists()]


def _with_python_hook(workplace: Workplace, kept_variables: list[str], checkouts: list[Path]) -> Workplace:
    is_kept = any(fnmatchcase("PYTHONPATH", pattern) for pattern in kept_variables)
    kept = os.environ.get("PYTHONPATH", "") if is_kept else ""
    variables = {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(PYTHON_HOOK), kept])),
        "JAW_CHECKOUTS": "\n".join(map(str, checkouts)),
        "JIKIME_WORKTREE_PATH": str(workplace.seen_at),
    }
    return replace(workplace, variables=workplace.variables | variables, readable=[*workplace.readable, PYTHON_HOOK])


def _kept(checkout: Path, named: str, opened: list[Path]) -> tuple[Path, ...]:
    """Of what git does not track, the dependencies and settings. The rest may be built from the checkout's code."""
    kept = [checkout / ".git", *(path for path in opened if checkout in path.parents)]
    with suppress(GitError):  # one of the user's other worktrees may be broken
        untracked = (checkout / name for name in Repository(checkout).untracked())
        kept += (path for path in untracked if _is_environment(path) or _is_named(path, checkout, named))
    return tuple(kept)


def _is_environment(path: Path) -> bool:
    by_name = path.name == "node_modules" or path.name.startswith(".env")
    return by_name or any(os.path.lexists(path / sign) for sign in SIGNS_OF_AN_ENVIRONMENT)


def _is_named(path: Path, checkout: Path, text: str) -> bool:
    """From the checkout's own name on, since a command may start the path with `~` or a variable."""
    return bool(re.search(rf"/{re.escape(str(path.relative_to(checkout.parent)))}(?![\w.-])", text))


def _can_take_its_place(replacement: Replacement, team: Team, command: str, named: str, opened: list[Path]) -> bool:
    """Whether the check can run at the checkout's own path, which leaves none of the checkout's files in sight.

    What a set-up installs names the worktree's path, and is hard-linked from a cache, which cannot cross mounts.
    """
    means, checkout = strongest_means(), replacement.folder
    needed = [*opened, replacement.by.resolve(), PYTHON_HOOK.resolve(), Path(sys.prefix).resolve()]
    needs_the_checkout = any(path.is_relative_to(checkout) for path in needed) or any(
        _is_named(path, checkout, named) for path in replacement.kept
    )
    installs = team.setup or INSTALLS.search(command)
    return bool(means and means.view) and not installs and not needs_the_checkout


def _borrow_history(replacement: Replacement, common_dir: Path) -> dict[Path, Path]:
    """The worktree's repository borrows from one that it is about to cover, so that one is moved into it."""
    if not common_dir.is_relative_to(replacement.folder):
        return {}
    borrowed = replacement.folder / ".git/borrowed"
    with (replacement.by / ".git/objects/info/alternates").open("ab") as alternates:
        alternates.write(os.fsencode(f"{borrowed / 'objects'}\n"))
    return {borrowed / name: common_dir / name for name in ("objects", "lfs")} | {
        common_dir / "modules": common_dir / "modules"  # the submodules' own repositories borrow from there
    }


def _with_users_virtualenvs(workplace: Workplace) -> Workplace:
    folders = users_virtualenvs(os.environ)
    variables = workplace.variables | {name: str(folder) for name, folder in folders.items()}
    return replace(workplace, variables=variables, readable=[*workplace.readable, *folders.values()])
