"""A member's worktree in the hands of its user: set-up, claims, checkpoints and merges."""

from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Refused
from tasks_app.actions.members import spawn
from tasks_app.engine.manual_setup import run_setup
from tasks_app.models import Backend, Member, Role, Status, Task, Team
from tasks_app.state import left_out, permissions
from tasks_app.state.events import team_changed
from tasks_app.state.gate_passes import required_stages
from tasks_app.state.placement import Staffing
from tasks_app.state.team_queries import find_member
from tasks_app.workspaces import task_commits, worktree_setup
from tasks_app.workspaces.host_calls import on_its_host
from tasks_app.workspaces.locks import git_lock, worktree_lock
from tasks_app.workspaces.merging import merge_commit_as_user
from tasks_app.workspaces.paths import has_worktree, member_folder, worktree_in
from tasks_app.workspaces.target_sync import sync_target
from tasks_app.workspaces.team_branches import branches_of


def set_up(caller: Caller, team: Team, name: str) -> tuple[Member, Path]:
    """Give a member its worktree now. A new name is seated as an external member."""
    caller.require_owner(_("set up a worktree"))
    member = find_member(team, name) or spawn(caller, team, name, role=Role.WORKER, backend=Backend.EXTERNAL)
    if settings.JAW_CLUSTER:
        _give_host(member)
    folder = _make_worktree(member)
    if team.setup:
        run_setup(member)
    return member, Path(folder)


@writing()
def _give_host(member: Member) -> None:
    """Worktrees are on workers, where the set-up can run and every web process can reach them."""
    staffing = Staffing(member.team)
    if not (hosts := staffing.hosts_for(member)):
        raise Refused(staffing.no_host(member).detail)
    if member.host not in staffing.hosts:
        member.host = hosts[0].name
        member.save(update_fields=["host"])


@on_its_host
def _make_worktree(member: Member) -> str:
    team = member.team
    with worktree_lock(member):
        if not has_worktree(member) and not member.turns.filter(open=True).exists():
            if held := member.tasks.filter(status=Status.IN_PROGRESS).first():
                put_on_task(member, held)
            else:
                branches = branches_of(team)
                with git_lock(team):
                    sync_target(branches, member)
                worktree_setup.switch(branches, member, branches.require(team.integration))
    return str(member_folder(member) / "tree")


@on_its_host
def put_on_task(member: Member, task: Task) -> None:
    branches = branches_of(task.team)
    with worktree_lock(member):
        start = task_commits.starting_point(branches, task, member)
        worktree_setup.switch(branches, member, start.commit)
        with writing():
            Task.objects.filter(pk=task.pk).update(**start.columns)
            _rebase_open_turn(member, start.commit)


def collect(member: Member, task: Task, commit: str | None) -> dict[str, str]:
    """The base and the commit of a task that is completed by hand. Nothing if there is no work and no gate."""
    if not commit:
        return _collect_files(member, task)
    branches = branches_of(task.team)
    with git_lock(task.team):
        commit = branches.resolve(commit)
        branches.place(task.branch, commit)
        if task.root_id is None:
            sync_target(branches, member)
        base = branches.repository.merge_base(commit, branches.base_of(task))
        message = branches.repository.message_of(commit) if commit != base else ""
        return task_commits.Work(base, commit, message=message).columns


@on_its_host
def _collect_files(member: Member, task: Task) -> dict[str, str]:
    in_worktree = has_worktree(member) and bool(task.commit)
    if not (in_worktree or (required_stages(task) and not task.commit)):
        return {}
    branches = branches_of(task.team)
    if not in_worktree:
        return task_commits.starting_point(branches, task, member).columns
    with worktree_lock(member):
        worktree = worktree_in(branches.repository, member_folder(member))
        saved = task_commits.save(branches, worktree, task, member, started_from=task.commit)
        _rebase_open_turn(member, worktree.head or saved.commit)
        with writing():
            left_out.note_losses(task, saved.held_back)
        return saved.columns


def checkpoint(caller: Caller, member: Member) -> tuple[str, str]:
    """Commit the worktree's files to the member's branch. Returns the branch and the commit."""
    permissions.acting_member(caller, member.team, member.name)
    branch, commit = _checkpoint(member)
    return branch, commit


@on_its_host
def _checkpoint(member: Member) -> tuple[str, str]:
    if not has_worktree(member):
        raise Refused(_("%(name)s has no worktree yet. Run `jaw team workspace setup` first.") % {"name": member})
    branches = branches_of(member.team)
    branch = branches.of_member(member)
    with worktree_lock(member), git_lock(member.team):
        worktree = worktree_in(branches.repository, member_folder(member))
        before, earlier = worktree.head, branches.tip(branch)
        commit = worktree.snapshot(f"Checkpoint of {member.name}", author=member.name, with_bulk=member.team.takes_bulk)
        if earlier and earlier != commit and not branches.repository.is_ancestor(earlier, commit):
            if commit == before and not member.turns.filter(open=True).exists():
                return branch, earlier  # the worktree has since been put on other work, and holds nothing new
            branches.rescue(member, earlier)
        branches.place(branch, commit)
    return branch, commit


def merge_member(caller: Caller, member: Member, target: str) -> str:
    """The owner's override: merge a member's files into a branch, past every gate."""
    caller.require_owner(_("merge a worktree"))
    _branch, commit = checkpoint(caller, member)
    team = member.team
    with git_lock(team):
        message = f"Merge the worktree of {member.name}\n\nUnverified: merged by hand, past the gates."
        merged = merge_commit_as_user(branches_of(team), commit, target or team.target, message)
    with writing():
        team_changed(team, caller, "worktree merged", f"{member.name} into {target}, unverified")
    return merged


def _rebase_open_turn(member: Member, commit: str) -> None:
    """A run that claims and completes by itself: only what it changes from here on is outside a task."""
    with writing():
        member.turns.filter(open=True, task=None).update(commit=commit)
