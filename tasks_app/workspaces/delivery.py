"""Moving the user's own branches, which happens only on their word and in their name."""

import shutil
import subprocess
from dataclasses import dataclass

from asgiref.sync import async_to_sync
from django.db.models import QuerySet
from django.utils.text import slugify
from django.utils.translation import gettext as _

from jaw_web.access.caller import PANEL, Caller
from jaw_web.db import writing
from jaw_web.errors import Invalid, Refused
from jaw_web.live.waiting import wait_until
from jaw_web.phrase import Phrase
from tasks_app.git import InTheWay, Moved, Unreachable
from tasks_app.models import Status, Task, Team
from tasks_app.state.events import tasks_changed, team_changed
from tasks_app.state.receipt import receipt_markdown
from tasks_app.state.transitions import reload_task
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.paths import checkout_of
from tasks_app.workspaces.target_sync import TargetConflict, level_with_target, require_checked, sync_target
from tasks_app.workspaces.team_branches import TeamBranches, branches_of

GH_SECONDS = 60
QUICK_CHECK_SECONDS = 20
LISTED_TASKS = 100


@dataclass(frozen=True)
class Shipped:
    target: str
    commit: str
    tasks: int


@dataclass(frozen=True)
class Delivered:
    branch: str
    commit: str
    url: str = ""


def unshipped(team: Team) -> QuerySet[Task]:
    return team.tasks.filter(status=Status.DONE, shipped=False)


def merge_into_target(caller: Caller, team: Team, target: str | None = None) -> Shipped:
    """Bring the integration branch into the target. If something is in the way, the merge waits and says so."""
    caller.require_owner(_("merge into the target branch"))
    try:
        return _ship(caller, team, target or team.target)
    except Refused as refusal:
        sync = refusal.__context__.task if isinstance(refusal.__context__, TargetConflict) else None
        if sync is None or sync.resolves or not _passes_soon(sync):
            raise
    return _ship(caller, team, target or team.target)


def _passes_soon(sync: Task) -> bool:
    """Quick checks are waited for, so that the merge can answer with its outcome."""
    moved_on = Task.objects.filter(pk=sync.pk).exclude(status=Status.REVIEW).values_list("status", flat=True)
    return async_to_sync(wait_until)(sync.team.topic, moved_on.first, QUICK_CHECK_SECONDS) == Status.DONE


def _ship(caller: Caller, team: Team, target: str) -> Shipped:
    branches, resolver = branches_of(team), team.members.filter(removed=False).first()
    with git_lock(team):
        try:
            sync_target(branches, resolver)
            require_checked(branches, resolver)
            tasks = list(unshipped(team).order_by("finished_at"))
            commit = merge_as_user(branches, branches.require(team.integration), target, _merge_message(team, tasks))
        except (InTheWay, TargetConflict) as obstacle:
            if target == team.target:
                _note_waiting(team, wanted=True, detail=str(obstacle))
                raise Refused(
                    _("%(obstacle)s The merge goes ahead by itself after that.") % {"obstacle": obstacle}
                ) from None
            raise
        if target == team.target:
            level_with_target(branches, commit)
    detail = Phrase("%(count)s tasks into %(target)s", count=len(tasks), target=target)
    with writing():
        team_changed(team, caller, "merged", detail)
    return Shipped(target, commit, len(tasks))


def merge_if_wanted(team_id: int) -> None:
    team = Team.objects.filter(pk=team_id, merge_wanted=True).first()
    if team is None:
        return
    try:
        _ship(PANEL, team, team.target)
    except (Moved, Unreachable):
        return  # still wanted, so the reconciler asks again
    except Refused as refusal:
        if not isinstance(refusal.__context__, InTheWay | TargetConflict):  # waiting will not cure it
            _note_waiting(team, wanted=False, detail=str(refusal))


def merge_as_user(branches: TeamBranches, commit: str, target: str, message: str) -> str:
    """Always a merge commit, so that what reaches the user's branch bears their identity and signature."""
    repository, tip = branches.repository, branches.tip(target)
    if tip is None:
        raise Invalid(_("The repository has no branch “%(branch)s”. Name one that exists.") % {"branch": target})
    if repository.is_ancestor(commit, tip):
        return tip
    merged = repository.merge(tip, commit)
    if merged.conflicts:
        raise Refused(
            _("That conflicts with %(target)s in %(files)s. Merge %(commit)s by hand, or choose another target.")
            % {"target": target, "files": ", ".join(merged.conflicts[:10]), "commit": commit[:10]}
        )
    merge = repository.commit_tree(merged.tree, [tip, commit], message, as_user=True)
    branches.advance(target, merge, tip)
    return merge


def deliver(
    caller: Caller, task: Task, *, branch: str | None = None, push: bool = False, pr: bool = False
) -> Delivered:
    """Put one finished task on a new branch off the target, as one commit of the user's."""
    caller.require_owner(_("deliver a task"))
    task = reload_task(task)
    if task.root_id:
        raise Refused(_("#%(id)s is part of #%(root)s. Deliver that.") % {"id": task.pk, "root": task.root_id})
    if task.status != Status.DONE or not task.candidate:
        raise Refused(_("Task #%(id)s has no merged change to deliver.") % {"id": task.pk})
    if pr and not shutil.which("gh"):
        raise Refused(_("Opening a pull request needs GitHub's `gh`. Install it and log in, or push the branch."))
    team, branches = task.team, branches_of(task.team)
    name = branch or "-".join(filter(None, (f"task-{task.pk}", slugify(task.title)[:40].strip("-"))))
    with git_lock(team):
        commit = _delivery_commit(branches, task, name)
    if push or pr:
        branches.repository.push(team.remote or "origin", name, commit, expected=None)
    url = _open_pull_request(branches, task, name) if pr else ""
    with writing():
        tasks_changed([task], caller, "delivered", url or name)
    return Delivered(name, commit, url)


def _delivery_commit(branches: TeamBranches, task: Task, name: str) -> str:
    repository, target = branches.repository, task.team.target
    tip = branches.require(target)
    picked = repository.merge(tip, task.candidate, base=task.candidate_onto)
    values = {"id": task.pk, "target": target, "branch": name, "files": ", ".join(picked.conflicts[:10])}
    if picked.conflicts:
        raise Refused(
            _("#%(id)s does not apply to %(target)s by itself (%(files)s). Merge the tasks before it first.") % values
        )
    if picked.tree == repository.tree_of(tip):
        raise Refused(_("%(target)s already has the change of #%(id)s.") % values)
    if existing := repository.tip(name):
        if repository.tree_of(existing) != picked.tree:
            raise Refused(_("The branch “%(branch)s” exists. Name another with --branch.") % values)
        return existing  # delivered before: push it, or open the pull request, this time
    commit = repository.commit_tree(picked.tree, [tip], f"{task.title}\n\n{task.result[:4000]}", as_user=True)
    branches.advance(name, commit, None)
    return commit


def _open_pull_request(branches: TeamBranches, task: Task, name: str) -> str:
    command = ["gh", "pr", "create", f"--head={name}", f"--base={task.team.target}", f"--title={task.title}"]
    command += [f"--repo={task.team.remote}"] * task.team.is_shared  # a mirror names no remote
    try:
        opened = subprocess.run(
            [*command, "--body-file=-"],
            input=receipt_markdown(task),
            cwd=checkout_of(task.team) or branches.repository.common_dir,
            capture_output=True,
            encoding="utf-8",
            timeout=GH_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError as error:
        said = (getattr(error, "stderr", None) or str(error)).strip()
        raise Refused(
            _("%(branch)s is pushed, but `gh` opened no pull request: %(said)s") % {"branch": name, "said": said}
        ) from None
    return opened.stdout.strip().rpartition("\n")[2]


def _merge_message(team: Team, tasks: list[Task]) -> str:
    lines = [f"- {task}{' (unverified: forced)' * task.forced}" for task in tasks[:LISTED_TASKS]]
    subject = f"Merge {tasks[0]}" if len(tasks) == 1 else f"Merge {len(tasks)} tasks of {team.name}"
    return "\n".join([subject, "", *lines])


def _note_waiting(team: Team, *, wanted: bool, detail: str) -> None:
    with writing():
        same = Team.objects.filter(pk=team.pk, merge_wanted=wanted, merge_detail=detail)
        if not same.exists():
            Team.objects.filter(pk=team.pk).update(merge_wanted=wanted, merge_detail=detail)
            team_changed(team, PANEL, "merge waits", detail)
