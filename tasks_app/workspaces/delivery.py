"""Delivering one task to a branch of its own, and from there to the remote and a pull request."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from django.utils.text import slugify

from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.phrase import Phrase
from tasks_app.models import Delivery, Landing, PullState, Shipment, ShipmentState, Status, Task
from tasks_app.state.events import tasks_changed
from tasks_app.state.landings import YET_TO_LEAVE, is_unmerged
from tasks_app.state.pull_requests import follow, pull_of_delivery
from tasks_app.state.shipments import set_state
from tasks_app.state.transitions import reload_task
from tasks_app.workspaces import pull_requests
from tasks_app.workspaces.arrivals import has_arrived, merged_into
from tasks_app.workspaces.commit_messages import summary_message, written_message
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.outgoing import Built, build
from tasks_app.workspaces.selection import Selection, Selector
from tasks_app.workspaces.target_sync import TargetConflict, sync_target
from tasks_app.workspaces.team_branches import TeamBranches
from tasks_app.workspaces.unmerged import UnmergedWork
from tasks_app.workspaces.upstream import RemoteView, look_at_remote


@dataclass(frozen=True)
class Start:
    """Where a delivery's new commits go."""

    commit: str
    earlier: Delivery | None = None  # the delivery that they add to


def require_deliverable(task: Task) -> None:
    if task.root_id:
        raise Refused(Phrase("#%(id)s is part of #%(root)s. Deliver that.", id=task.pk, root=task.root_id))
    if task.status != Status.DONE or not task.landings.exists():
        raise Refused(Phrase("Task #%(id)s has no merged change to deliver.", id=task.pk))
    if not is_unmerged(task):
        if task.pull_requests.filter(state=PullState.MERGED).exists():
            raise Refused(Phrase("#%(id)s has been merged through its pull request.", id=task.pk))
        raise Refused(Phrase("%(target)s already has the change of #%(id)s.", target=task.team.target, id=task.pk))


def branch_for(task: Task) -> str:
    """The one that it was delivered to, unless that was merged. Else one that is named after its commit."""
    if earlier := Delivery.objects.filter(task=task).first():
        return f"{earlier.branch}-more" if _state_of(earlier) == PullState.MERGED else earlier.branch
    words = slugify(written_message(task).partition("\n")[0])[:40].strip("-")
    return "-".join(filter(None, (f"task-{task.pk}", words)))


def deliver(branches: TeamBranches, shipment: Shipment, unlooked: Collection[int]) -> None:
    """Whatever keeps it from finishing now is raised. The network and the pre-push hook hold no lock."""
    assert shipment.task
    task, name = reload_task(shipment.task), shipment.branch
    is_closed = _state_of(Delivery.objects.filter(task=task, branch=name).first()) == PullState.CLOSED
    if is_closed and not shipment.pull_request:
        raise Refused(
            Phrase("The pull request of %(branch)s was closed. Reopen it, or deliver with a new one.", branch=name)
        )
    remote = look_at_remote(branches, name) if shipment.push and not task.team.is_shared else None
    with git_lock(task.team):
        delivery = _update_branch(branches, shipment, task, remote, unlooked)
    if remote:
        branches.repository.push_as_user(remote.name, name, delivery.commit)
        _store(delivery, pushed=True)
    if delivery.url and not is_closed:
        _follow(delivery)
        pull_requests.update(branches, delivery)
    elif shipment.pull_request:
        _store(
            delivery, url=pull_requests.create(branches, delivery, remote.base_branch if remote else task.team.target)
        )
        _follow(delivery)
    with writing():
        set_state(shipment, ShipmentState.DONE)
        tasks_changed([task], Caller(shipment.by), "delivered", delivery.url or name)


def _state_of(delivery: Delivery | None) -> str:
    pull = pull_of_delivery(delivery)
    return pull.state if pull else ""


def _update_branch(
    branches: TeamBranches, shipment: Shipment, task: Task, remote: RemoteView | None, unlooked: Collection[int]
) -> Delivery:
    name, tip = shipment.branch, branches.tip(shipment.branch)
    earlier = Delivery.objects.filter(task=task, branch=name).first()
    built: Built | None = shipment.built
    if built and tip == built["commit"]:  # the branch moved just before a crash
        return earlier if earlier and earlier.commit == tip else _record(task, name, built, earlier)
    with suppress(TargetConflict):  # this task may well apply without the one that conflicts
        sync_target(branches, task.member)
    require_deliverable(task := reload_task(task))
    start = _start(branches, name, earlier, remote)
    built = _build(branches, shipment, task, start, unlooked, remote.note if remote and not start.earlier else "")
    if tip and not earlier and _is_the_same(branches, tip, built):  # a release that kept no record delivered it
        built["commit"] = tip
    elif tip and not earlier:
        raise Refused(Phrase("The branch “%(branch)s” exists. Name another.", branch=name))
    elif tip and not start.earlier:
        branches.place(name, built["commit"])
    else:
        branches.advance(name, built["commit"], tip)
    return _record(task, name, built, start.earlier)


def _start(branches: TeamBranches, name: str, earlier: Delivery | None, remote: RemoteView | None) -> Start:
    repository = branches.repository
    fresh = Start(remote.base if remote else branches.require(branches.team.target))
    ours, theirs = branches.tip(name), remote.tip if remote else None
    if earlier is None:
        if theirs and theirs != ours:
            raise Refused(Phrase("The remote has a branch “%(branch)s” already. Name another.", branch=name))
        return fresh
    if not (ours or theirs):
        return fresh
    _require_current(branches, earlier, fresh.commit)
    if remote and ours and not theirs and _has_unpublished_commits(branches, earlier, ours, remote):
        if not _is_all_delivered(earlier, ours):
            text = Phrase(
                "%(branch)s has changes of your own, on top of commits that are not published. "
                "Push it yourself, or name another branch.",
                branch=name,
            )
            raise Refused(text)
        return fresh
    if ours and theirs and not repository.is_ancestor(theirs, ours):
        # If someone has rewritten a pull request that had all of our branch, their version is the one to add to.
        pull = pull_of_delivery(earlier)
        if not repository.is_ancestor(ours, theirs) and not (pull and pull.commit == ours):
            text = Phrase(
                "%(branch)s here and on the remote have gone different ways, and nothing is forced. "
                "Make them agree, or name another branch.",
                branch=name,
            )
            raise Refused(text)
        return Start(theirs, earlier)
    return Start(ours or theirs or "", earlier)


def _require_current(branches: TeamBranches, earlier: Delivery, base: str) -> None:
    """A commit that is added to a merged branch reaches nobody, and discarded work must not leave after all."""
    names = {"branch": earlier.branch, "target": branches.team.target}
    landings = Landing.objects.filter(pk__in=earlier.landing_ids)
    if landings.count() < len(set(earlier.landing_ids)):
        raise Refused(Phrase("%(branch)s holds work that has since been discarded. Name another branch.", **names))
    is_merged = landings.filter(task=earlier.task_id).exclude(YET_TO_LEAVE).exists()
    if is_merged or has_arrived(branches.repository, earlier, base):
        text = Phrase(
            "%(branch)s has been merged. To deliver the rest, bring %(target)s up to date and name another branch.",
            **names,
        )
        raise Refused(text)


def _has_unpublished_commits(branches: TeamBranches, earlier: Delivery, tip: str, remote: RemoteView) -> bool:
    """Of the target's. The branch has them from its start, or because the user has rebased it."""
    repository = branches.repository
    shared = repository.merge_base(tip, branches.require(branches.team.target))
    start = [earlier.start] if repository.is_ancestor(earlier.start, tip) else []
    return not all(repository.is_ancestor(each, remote.base) for each in (shared, *start))


def _is_all_delivered(earlier: Delivery, tip: str) -> bool:
    """Whether the panel made every commit of the branch, so that nothing is lost when it is made anew."""
    shipments = Shipment.objects.filter(task=earlier.task_id, branch=earlier.branch)
    for built in shipments.reverse().values_list("built", flat=True):
        if built and built["commit"] == tip:
            tip = built["base"]
    return tip == earlier.start


def _build(
    branches: TeamBranches, shipment: Shipment, task: Task, start: Start, unlooked: Collection[int], note: str
) -> Built:
    sent = start.earlier.messages if start.earlier else {}
    in_start = [each.pk for each in merged_into(branches.repository, task.team, start.commit)]
    work = UnmergedWork(branches, skipping=[*in_start, *(start.earlier.landing_ids if start.earlier else ())])
    selector = Selector(work, start.commit, shipment.last_landing)
    corrected = [each for each in selector.ready if str(each) in sent]  # also tasks that the branch only carries
    if asked := {*corrected, *({task.pk} & work.tasks.keys())}:
        selection = selector.these(asked)
    else:
        selection = Selection(frozenset(), branches.repository.tree_of(start.commit))
    if not start.earlier and selection.tree == branches.repository.tree_of(start.commit):
        raise Refused(Phrase("%(target)s already has the change of #%(id)s.", target=task.team.target, id=task.pk))

    def message_for(each: Task) -> str:
        """A correction's commit does not repeat the message of the first."""
        candidates = (written_message(each), summary_message(each))
        return next((message for message in candidates if message != sent.get(str(each.pk))), "")

    return build(shipment, selector, selection, unlooked, note=note, message_for=message_for)


def _is_the_same(branches: TeamBranches, tip: str, built: Built) -> bool:
    repository = branches.repository
    same_files = repository.tree_of(tip) == repository.tree_of(built["commit"])
    return same_files and repository.parents_of(tip) == [built["base"]]


@writing()
def _record(task: Task, name: str, built: Built, earlier: Delivery | None) -> Delivery:
    values = {
        "branch": name,
        "start": earlier.start if earlier else built["base"],
        "commit": built["commit"],
        "checked": built["checked"],
        "landing_ids": [*(earlier.landing_ids if earlier else ()), *built["landing_ids"]],
        "messages": (earlier.messages if earlier else {}) | built["messages"],
        "pushed": (task.team.is_shared and not task.team.private) or bool(earlier and earlier.pushed),
        "url": earlier.url if earlier else "",
    }
    return Delivery.objects.update_or_create(task=task, defaults=values)[0]


@writing()
def _store(delivery: Delivery, **values: object) -> None:
    Delivery.objects.filter(pk=delivery.pk).update(**values)
    delivery.refresh_from_db()


_follow = writing()(follow)
