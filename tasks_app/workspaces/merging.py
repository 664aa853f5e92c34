"""Merging finished tasks into the user's branch."""

from collections.abc import Collection

from jaw_web.errors import Invalid, Refused
from jaw_web.phrase import Phrase
from tasks_app.git import Moved
from tasks_app.models import Member, Shipment
from tasks_app.state.task_queries import open_sync_task
from tasks_app.workspaces.integration import finish_merge
from tasks_app.workspaces.outgoing import build
from tasks_app.workspaces.selection import Selection, Selector
from tasks_app.workspaces.target_sync import TargetConflict, repair_task, sync_target
from tasks_app.workspaces.team_branches import TeamBranches
from tasks_app.workspaces.unmerged import UnmergedWork


def merge(branches: TeamBranches, shipment: Shipment, unlooked: Collection[int]) -> None:
    """Call with the team's git lock. Whatever keeps it from finishing now is raised."""
    team, target = branches.team, shipment.target
    resolver = team.members.filter(removed=False).first()
    sync_target(branches, resolver)
    shipment.refresh_from_db()
    if not shipment.is_open:
        return  # it had moved the branch just before a crash, and the sync has finished it
    require_no_landing(branches)
    base = require_branch(branches, target)
    selector = Selector(UnmergedWork(branches), base, shipment.last_landing)
    selection = _select(branches, selector, shipment, resolver)
    behind = branches.repository.is_behind_upstream(target)
    note = Phrase("%(branch)s is behind its upstream. Pull before you push.", branch=target) if behind else ""
    built = build(shipment, selector, selection, unlooked, note=selector.work.advice_to_pull or note)
    branches.advance(target, built["commit"], base)
    finish_merge(branches, shipment)


def require_no_landing(branches: TeamBranches) -> None:
    """After a crash, a task's change may be on the integration branch before its landing is recorded."""
    if landing := branches.team.tasks.filter(status__in=("review", "blocked"), landing=True, root=None).first():
        raise Moved(Phrase("Task #%(id)s is being merged this moment. Try again once it is done.", id=landing.pk))


def merge_commit_as_user(branches: TeamBranches, commit: str, target: str, message: str) -> str:
    """For files that belong to no task, and so have no one commit of their own."""
    repository, tip = branches.repository, require_branch(branches, target)
    if repository.is_ancestor(commit, tip):
        return tip
    merged = repository.merge(tip, commit)
    if merged.conflicts:
        text = Phrase(
            "That conflicts with %(target)s in %(files)s. Merge %(commit)s by hand, or choose another target.",
            target=target,
            files=", ".join(merged.conflicts[:10]),
            commit=commit[:10],
        )
        raise Refused(text)
    merge = repository.commit_as_user(merged.tree, [tip, commit], message)
    branches.advance(target, merge, tip)
    return merge


def require_branch(branches: TeamBranches, branch: str) -> str:
    if tip := branches.tip(branch):
        return tip
    raise Invalid(Phrase("The repository has no branch “%(branch)s”. Name one that exists.", branch=branch))


def _select(branches: TeamBranches, selector: Selector, shipment: Shipment, resolver: Member | None) -> Selection:
    work = selector.work
    asked = [each for each in shipment.task_ids if each in work.tasks and not work.tasks[each].shipped]
    wanted = set(selector.ready).intersection(asked) if shipment.task_ids else set(selector.ready)
    if shipment.task_ids and not asked:  # the user has merged them meanwhile, by hand or through a pull request
        return Selection(frozenset(), work.repository.tree_of(selector.base))
    if wanted != work.tasks.keys() or selector.base != work.target:
        return selector.these(asked) if asked else selector.all_that_can_go()
    everything = Selection(frozenset(wanted), work.repository.tree_of(work.integration))
    if not selector.passes(everything.tree):
        if not open_sync_task(work.team):
            selector.require_at_fault(everything.tree)
        raise TargetConflict(repair_task(branches, resolver, selector.output_for(everything.tree)))
    return everything
