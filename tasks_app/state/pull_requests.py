"""The rules of a delivered pull request: which one is a task's, what waits for the owner, and when a fix is pushed."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from jaw_web import prepared
from jaw_web.access.caller import Caller
from jaw_web.celery import nudge
from jaw_web.phrase import Phrase, joined
from tasks_app.models import (
    OPEN_PULL_STATES,
    Delivery,
    Feedback,
    GitHubServer,
    Landing,
    PullRequest,
    PullState,
    Status,
    Task,
)
from tasks_app.state import shipments
from tasks_app.state.events import TASKS, card_changed, needs_changed
from tasks_app.state.landings import YET_TO_LEAVE

_ADDRESS = re.compile(r"https?://([\w.-]+)/([\w.-]+/[\w.-]+)/(pull|issues)/([0-9]{1,9})/?", re.ASCII)


@dataclass(frozen=True)
class Address:
    server: str
    repository: str
    number: int


def address_of(url: str, kind: str) -> Address | None:
    """`kind` is "pull" or "issues", as in the URL."""
    found = _ADDRESS.fullmatch(url)
    return Address(found[1].lower(), found[2], int(found[4])) if found and found[3] == kind else None


def source_issues(task_ids: Collection[int]) -> list[tuple[str, Address]]:
    """The issues that these tasks and their finished subtasks were imported from."""
    tasks = Task.objects.filter(Q(pk__in=task_ids) | Q(root__in=task_ids, status=Status.DONE)).exclude(source="")
    sources = dict.fromkeys(tasks.order_by("pk").values_list("source", flat=True))
    return [(url, address) for url in sources if (address := address_of(url, "issues"))]


def follow(delivery: Delivery) -> None:
    """Call it whenever the delivery's branch has been pushed."""
    if (address := address_of(delivery.url, "pull")) is None:
        return
    now = timezone.now()
    pull, _is_new = PullRequest.objects.get_or_create(
        task=delivery.task,
        url=delivery.url,
        defaults={
            "server": GitHubServer.objects.get_or_create(name=address.server)[0],
            "repository": address.repository,
            "number": address.number,
            "commit": delivery.commit,
            "landing_ids": delivery.landing_ids,
        },
    )
    pull.tasks.add(delivery.task_id, *Task.objects.filter(pk__in=delivery.carried))
    PullRequest.objects.filter(task=delivery.task).update(notice="")
    PullRequest.objects.filter(pk=pull.pk).update(due_at=now, changed_at=now)
    pull_changed(pull)
    wake_watch(delivery.task.team.host)


def wake_watch(host: str) -> None:
    nudge(f"{TASKS}.watch_pull_requests", host=host)


def pull_changed(pull: PullRequest) -> None:
    for task in pull.tasks.select_related("team"):
        card_changed(task)
    needs_changed()


def pulls_of(task_ids: Collection[int]) -> dict[int, PullRequest]:
    """For each task that has any: the newest of its own, else the newest that carries it. A closed one comes last."""
    links = PullRequest.tasks.through.objects.filter(task__in=task_ids).select_related("pullrequest__server")
    pairs = [(link.task_id, link.pullrequest) for link in links]
    return dict(sorted(pairs, key=lambda it: (it[1].state != PullState.CLOSED, it[1].task_id == it[0], it[1].pk)))


def pull_of(task: Task) -> PullRequest | None:
    return pulls_of([task.pk]).get(task.pk)


def pull_of_delivery(delivery: Delivery | None) -> PullRequest | None:
    return PullRequest.objects.filter(task=delivery.task_id, url=delivery.url).first() if delivery else None


def taking_fixes() -> QuerySet[PullRequest]:
    """Not those whose task has since been merged here, discarded, or delivered to another branch."""
    unmerged = Landing.objects.filter(YET_TO_LEAVE, task=OuterRef("task"))
    return PullRequest.objects.filter(Exists(unmerged), state__in=OPEN_PULL_STATES, task__delivery__url=F("url"))


def waiting_feedback() -> QuerySet[Feedback]:
    return Feedback.objects.filter(Exists(taking_fixes().filter(pk=OuterRef("pull_request"))), waiting=True)


def pulls_needing_owner() -> QuerySet[PullRequest]:
    with_notice = PullRequest.objects.exclude(notice="").order_by().values("pk")
    return PullRequest.objects.filter(Q(pk__in=with_notice) | Q(pk__in=waiting_feedback().values("pull_request")))


def servers_needing_owner() -> QuerySet[GitHubServer]:
    followed = PullRequest.objects.filter(server=OuterRef("pk"), due_at__isnull=False)
    return GitHubServer.objects.filter(Exists(followed), needs_owner=True)


def send_fixes(task: Task) -> None:
    """The task is done again. If that completes a fix that the owner asked for, the fix goes to its pull request."""
    for pull in prepared.rows(lambda task: PullRequest.objects.filter(tasks=task).exclude(fix_asked_by=""), task):
        if pull.tasks.exclude(status__in=(Status.DONE, Status.CANCELLED)).exists():  # a failed one may be retried
            continue
        PullRequest.objects.filter(pk=pull.pk).update(fix_asked_by="")
        if taking_fixes().filter(pk=pull.pk, task__status=Status.DONE).exists():
            _send_fix(pull, task)
        pull_changed(pull)


def _send_fix(pull: PullRequest, last_done: Task) -> None:
    landings = Landing.objects.filter(YET_TO_LEAVE, task__in=pull.tasks.all()).exclude(pk__in=pull.landing_ids)
    if (newest := landings.last()) is None:
        text = Phrase("The author of #%(id)s changed nothing, so nothing was pushed.", id=last_done.pk)
        PullRequest.objects.filter(pk=pull.pk).update(notice=joined("\n", text, last_done.summary))
        return
    request = {"last_landing": newest.pk, "branch": pull.task.delivery.branch, "push": True}
    shipments.wake_shipment(shipments.add_delivery(pull.task, Caller(pull.fix_asked_by), **request))
