"""Making a worktree fit to work in: the commit's files, the copied files and the team's set-up."""

import hashlib
import re
import shlex
from pathlib import Path

from jaw_web.access.caller import PANEL
from jaw_web.db import writing
from jaw_web.folders import delete
from jaw_web.phrase import Phrase
from tasks_app.git import Repository, Worktree
from tasks_app.git.files import file_errors
from tasks_app.models import Member, Role, Team, Turn
from tasks_app.state.messages import post
from tasks_app.workspaces.left_out import held_back_lines, report_dropped, report_left_out
from tasks_app.workspaces.paths import checkout_of, member_folder, worktree_in
from tasks_app.workspaces.plain_installs import is_plain_command
from tasks_app.workspaces.team_branches import TeamBranches
from tasks_app.workspaces.trash import trash_orphaned_worktree

# The set-up runs again when one of these changes.
DEPENDENCY_FILES = (
    *("package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"),
    *("requirements.txt", "requirements-dev.txt", "pyproject.toml", "setup.py", "setup.cfg", "environment.yml"),
    *("uv.lock", "poetry.lock", "Pipfile", "Pipfile.lock"),
    *("Cargo.toml", "Cargo.lock", "go.mod", "go.sum", "Gemfile", "Gemfile.lock", "composer.json", "composer.lock"),
    *("pom.xml", "build.gradle", "build.gradle.kts", "mix.exs", "mix.lock", "pubspec.yaml", "pubspec.lock"),
    *("Package.swift", "packages.lock.json"),
)
REQUIREMENTS = re.compile(rb"(requirements|constraints).*\.txt$")  # pip's have no fixed names, and include each other
# What such a set-up makes comes from the sources too, and a gate must not judge an earlier tree's.
BUILDS = re.compile(
    r"(?<![\w/-])(build|compile|generate|codegen|migrate)(?![\w/-])"
    r"|pip3? install\b[^;&|\n]*(?<!\s-e)(?<!--editable)\s['\"]?\.(?![\w/.])"
)
SLOT_VARIABLES = ("JAW_SLOT", "JAW_PORT")
# What a CLI reads in the checkout, and users keep out of git.
PERSONAL_INSTRUCTIONS = ("CLAUDE.local.md", "AGENTS.override.md", ".claude/settings.local.json")


def switch(branches: TeamBranches, member: Member, commit: str, *, same_task: bool = False) -> str | None:
    """Put a member's worktree on a commit. Returns that of any unsaved edits, of which the owner is told."""
    team = member.team
    trash_orphaned_worktree(branches.repository, member)
    worktree = worktree_in(branches.repository, member_folder(member))
    if is_spoilt := not worktree.take_back():
        _stamp_file(member_folder(member)).unlink(missing_ok=True)
        with file_errors():
            delete(member_folder(member) / "cache")  # uv and pnpm install by hard links to it
    if rescued := worktree.switch(commit, wipe_ignored=team.is_scratch or is_spoilt, keep_held_back=same_task):
        branch = branches.rescue(member, rescued)
        with writing():
            text = Phrase(
                "The worktree of %(name)s had unsaved edits. They are on `%(branch)s`.", name=member.name, branch=branch
            )
            post(team, PANEL.name, None, text)
    report_left_out(worktree, member)
    if worktree.held_back and not same_task:
        report_dropped(member, held_back_lines(worktree))
        _stamp_file(member_folder(member)).unlink(missing_ok=True)  # they may have been the set-up's
    copy_files(team, worktree)
    return rescued


def copy_files(team: Team, worktree: Worktree) -> None:
    if checkout := checkout_of(team):
        patterns = [*team.copy, *(name for name in PERSONAL_INSTRUCTIONS if (checkout / name).exists())]
        if patterns:
            worktree.copy_from(checkout, patterns)


def needs_setup(turn: Turn, repository: Repository, folder: Path) -> bool:
    stamp = _stamp_file(folder)
    if not turn.team.setup:
        return False
    if stamp.exists() and stamp.read_text().removesuffix(_in_slot(turn)) == _stamp(turn, repository):
        return False
    stamp.unlink(missing_ok=True)  # one that fails halfway leaves the worktree fit for no commit
    return True


def note_setup(turn: Turn, repository: Repository, folder: Path) -> None:
    """A set-up that may have made a database for its slot, or noted its port, holds for that slot alone."""
    command = turn.team.setup
    may_use_slot = any(name in command for name in SLOT_VARIABLES) or (
        not is_plain_command(command) and worktree_in(repository, folder).mentions(SLOT_VARIABLES)
    )
    _stamp_file(folder).write_text(_stamp(turn, repository) + _in_slot(turn) * may_use_slot)


def shell(command: str, folder: str) -> str:
    """A folder that is missing counts as a command that cannot be found, and so as no answer."""
    go_there = f"cd {shlex.quote(f'./{folder}')} || exit 127\n" if folder else ""
    return shlex.join(["/bin/sh", "-c", go_there + command])


def _stamp_file(folder: Path) -> Path:
    return folder / "set-up"


def _in_slot(turn: Turn) -> str:
    return f" in slot {turn.slot}"


def _stamp(turn: Turn, repository: Repository) -> str:
    is_gate = turn.member is None or turn.member.role == Role.REVIEWER
    return stamp_of(turn.team, repository, turn.commit, is_gate=is_gate)


def stamp_of(team: Team, repository: Repository, commit: str, *, is_gate: bool) -> str:
    """A worktree's set-up holds for as long as this stays the same."""
    if is_gate and BUILDS.search(team.setup):
        sources = repository.tree_of(commit)
    else:
        sources = repository.fingerprint(commit, [*DEPENDENCY_FILES, *_files_named_in(team.setup)], REQUIREMENTS)
    return hashlib.sha256(f"{team.setup}\0{sources}{team.workdir}".encode()).hexdigest()


def _files_named_in(command: str) -> list[str]:
    """Such as its script. Each is matched at any depth, since the command may change folder."""
    words = [re.sub(r"^(\.*/)+", "", word) for word in re.findall(r"[\w./-]+", command)]
    return [word for word in words if "." in word or "/" in word] + ["Makefile"] * ("make" in words)
