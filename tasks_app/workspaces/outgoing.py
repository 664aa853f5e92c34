"""The commits that leave in the user's name: one for each task, on top of the branch that they go to."""

import hashlib
from collections.abc import Callable, Collection
from typing import TypedDict

from jaw_web.db import writing
from jaw_web.phrase import dumps
from tasks_app.models import Shipment, Task
from tasks_app.workspaces.commit_messages import message_about, written_message
from tasks_app.workspaces.selection import Selection, Selector


class Built(TypedDict):
    """What a shipment stores before it moves a branch. After a crash, `commit` tells whether the branch moved."""

    key: str
    base: str
    commit: str
    commits: dict[str, str]  # by task id, as are the messages
    messages: dict[str, str]
    task_ids: list[int]
    landing_ids: list[int]
    left_out: list[int]
    checked: bool
    note: str  # a stored phrase


class LookWanted(Exception):
    """A task that nobody named has to leave too, and has yet to be looked at for edits by hand."""


def build(
    shipment: Shipment,
    selector: Selector,
    selection: Selection,
    unlooked: Collection[int],
    *,
    note: str = "",
    message_for: Callable[[Task], str] = written_message,
) -> Built:
    """A shipment that waits is tried again and again. While nothing changes, its commits are not made again."""
    if not selection.task_ids.isdisjoint(unlooked):
        raise LookWanted
    work, repository = selector.work, selector.work.repository
    messages = {each: message_for(work.tasks[each]) for each in sorted(selection.task_ids)}
    landing_ids = [each.pk for each in work.landings if each.task_id in selection.task_ids]
    key = hashlib.sha256(repr((selector.base, selection.tree, messages, landing_ids)).encode()).hexdigest()
    earlier: Built | None = shipment.built
    if earlier and earlier["key"] == key and repository.has_commit(earlier["commit"]):
        return earlier
    tip, commits = selector.base, {}
    for task, tree in work.one_step_for_each(selector.base, selection.task_ids, selection.tree):
        message = messages[task.pk] if task else "\n\n".join(repository.messages_by_hand(work.target, work.integration))
        tip = repository.commit_as_user(tree, [tip], message or message_about(repository.changes(tip, tree)))
        if task:
            commits[str(task.pk)] = tip
    built = shipment.built = Built(
        key=key,
        base=selector.base,
        commit=tip,
        commits=commits,
        messages={str(each): written_message(work.tasks[each]) for each in selection.task_ids},
        task_ids=sorted(selection.task_ids),
        landing_ids=landing_ids,
        left_out=sorted({each.task_id for each in work.landings if not each.merged_as} - selection.task_ids),
        checked=selector.was_checked(selection.tree),
        note=dumps(note),
    )
    with writing():
        Shipment.objects.filter(pk=shipment.pk).update(built=built)
    return built
