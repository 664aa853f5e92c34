"""Putting the integration branch back, after the user has deleted or moved it, or cloned the repository again."""

from django.db.models import Q, QuerySet

from jaw_web import prepared
from jaw_web.access.caller import PANEL
from jaw_web.db import writing
from jaw_web.phrase import Phrase
from tasks_app.models import Landing, Reason, Status, Task, Team, Why
from tasks_app.state.landings import mark_merged, unmerged_landings
from tasks_app.state.messages import post
from tasks_app.state.transitions import change_state, move, reload_task
from tasks_app.workspaces.integration import follow_the_rows, move_integration
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.team_branches import TeamBranches


def rebuild_if_lost(branches: TeamBranches) -> None:
    """The rows say what has landed. Whatever the target has gained meanwhile is left to `sync_target`."""
    team = branches.team
    if branches.tip(team.integration) == prepared.first(_last_integration, team.pk):
        return
    rows = Team.objects.filter(pk=team.pk).values_list("last_integration", "next_integration")
    with git_lock(team):
        tip = branches.tip(team.integration)
        if tip and _is_intact(branches, tip, *rows.get()):
            return
        target = branches.require(team.target)
        _give_up_lost_commits(branches)
        last, following = rows.get()
        wanted = following or last or _replayed(branches, target)
        if tip:
            _keep_aside(branches, tip, wanted, target)
        move_integration(branches, wanted)
        follow_the_rows(branches)


def _last_integration(team_id: int) -> QuerySet[Team, str]:
    return Team.objects.filter(pk=team_id).values_list("last_integration", flat=True)


def _is_intact(branches: TeamBranches, tip: str, last: str, following: str) -> bool:
    """The user may commit on the branch, or rebase it, as long as it keeps all that the panel left there."""
    repository, team = branches.repository, branches.team
    if tip in (last, following):
        return True
    if not last:  # after an upgrade or a restore. While work waits to be merged, it cannot be on the target's commit
        holds_all = not unmerged_landings(team).filter(team__synced_target=tip).exists()
    elif not (repository.has_commit(last) and (common := repository.common_commit(last, tip))):
        return False
    elif common == last:
        return True
    else:
        holds_all = repository.merge(tip, last).tree == repository.tree_of(tip)
    if holds_all:
        branches.note_tip(team.integration, tip)
    return holds_all


def _keep_aside(branches: TeamBranches, tip: str, wanted: str, target: str) -> None:
    """The branch may be all that holds the commit to which the user moved it."""
    team, repository = branches.team, branches.repository
    if repository.is_ancestor(tip, wanted) or repository.is_ancestor(tip, target):
        return
    branches.place(rescued := f"{team.branch_prefix}rescued/integration-{tip[:8]}", tip)
    text = Phrase(
        "`%(branch)s` had been moved off the team's work, and was put back. What it held is on `%(rescued)s`.",
        branch=team.integration,
        rescued=rescued,
    )
    with writing():
        post(team, PANEL.name, None, text)


def _replayed(branches: TeamBranches, target: str) -> str:
    repository, team = branches.repository, branches.team
    landings = list(unmerged_landings(team))
    if not landings:
        return target
    synced = Team.objects.values_list("synced_target", flat=True).get(pk=team.pk)
    tip, resolved = synced or repository.merge_base(landings[-1].commit, target), set[str]()
    last_landed = _last_landed(branches, landings[-1])
    for landing in landings:
        if landing.onto == tip:
            tip = landing.commit
            continue
        applied = repository.apply(tip, landing.onto, landing.commit)
        resolved.update(applied.conflicts)
        tree = repository.take_files(applied.tree, last_landed, resolved)
        # Where the user has merged it by hand, git must go on knowing that.
        parents = [tip, landing.commit] if repository.is_ancestor(landing.commit, target) else [tip]
        branches.keep_reachable(landing.commit)
        tip = repository.commit_tree(tree, parents, f"Bring back #{landing.task_id}")
    return tip


def _last_landed(branches: TeamBranches, last: Landing) -> str:
    """Its files show how each conflict with the target was resolved."""
    done = branches.team.tasks.filter(status=Status.DONE, root=None).exclude(candidate="")
    latest = done.filter(~Q(resolves="") | Q(candidate=last.commit)).order_by("finished_at").last()
    return latest.candidate if latest and branches.repository.has_commit(latest.candidate) else last.commit


def _give_up_lost_commits(branches: TeamBranches) -> None:
    team = Team.objects.filter(pk=branches.team.pk)
    own = {name: getattr(team.get(), name) for name in ("synced_target", "last_integration", "next_integration")}
    tasks = branches.team.tasks.exclude(commit="").exclude(status=Status.DONE, shipped=True)
    landed = unmerged_landings(branches.team).values_list("task", "commit")
    # A done task needs only its landings, since the user may have deleted its branch too.
    named = [*tasks.exclude(status=Status.DONE).values_list("pk", "commit"), *landed]
    lost = branches.repository.missing_commits(filter(None, [*own.values(), *(commit for _task, commit in named)]))
    if not lost:
        return
    with writing():
        team.update(**{name: "" if commit in lost else commit for name, commit in own.items()})
        if any(commit in lost for _task, commit in landed):  # the branch must not keep the files of a task that fails
            team.update(last_integration="")
        on_the_remote = unmerged_landings(branches.team).filter(commit__in=lost).exclude(merged_as="")
        safe = set(on_the_remote.values_list("commit", flat=True))  # a merged pull request holds their work
        mark_merged(branches.team, list(on_the_remote.values_list("pk", flat=True)))
        for task_id in sorted(
            {task_id for task_id, commit in named if commit in lost and commit not in safe}, reverse=True
        ):
            _start_afresh(reload_task(Task(pk=task_id)))


def _start_afresh(task: Task) -> None:
    """Doing work again costs money, and an older clone may hold it. So the task fails, and the owner decides."""
    had_work = task.landings.all().delete()[0] or task.has_change
    if task.landing:
        change_state(task, landing=False)
    Task.objects.filter(pk=task.pk).update(base="", commit="", candidate="", candidate_onto="")
    if task.status not in (Status.FAILED, Status.CANCELLED) and (had_work or task.stage):
        text = Phrase(
            "Its commits are no longer in the repository, as after a fresh clone. An older copy has them on "
            "`%(branch)s`. Retry to have it done again.",
            branch=task.branch,
        )
        move(reload_task(task), Status.FAILED, why=Why(Reason.WORKSPACE, text))
