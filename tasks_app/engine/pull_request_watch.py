"""Following delivered pull requests, one after another, until each is merged or closed."""

from contextlib import suppress
from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.phrase import Phrase, joined
from tasks_app.models import Landing, PullRequest, PullState, Shipment
from tasks_app.state import pull_request_news as news
from tasks_app.state.landings import YET_TO_LEAVE
from tasks_app.state.pull_requests import pull_changed
from tasks_app.workspaces.gh import Api, Declined, LoggedOut, RateLimited
from tasks_app.workspaces.merged_pulls import take_in_merged_pulls
from tasks_app.workspaces.pull_request_reports import read_report

LEASE = timedelta(minutes=2)  # for which a look is one host's. After a crash, the next one waits this long


def watch() -> None:
    while pull := _take_next():
        with suppress(PullRequest.DoesNotExist):  # its team was destroyed meanwhile
            look(pull)


def look_before(shipment: Shipment) -> None:
    """So that what was merged there a moment ago is not merged again, and no fix goes to a dead pull request."""
    unmerged = Landing.objects.filter(YET_TO_LEAVE, task__pull_requests=OuterRef("pk"))
    pulls = PullRequest.objects.filter(Exists(unmerged), task__team=shipment.team_id).exclude(state=PullState.MERGED)
    if shipment.task_id:
        pulls = pulls.filter(task=shipment.task_id)
    stale = pulls.exclude(looked_at__gte=shipment.created_at).exclude(server__not_before__gt=timezone.now())
    if shipment.built is None and not shipment.detail:  # not at every try of one that waits
        for pull in _loaded(stale):
            if not look(pull):
                break


def look(pull: PullRequest) -> bool:
    """False if it failed. The rows then say why."""
    api = Api(pull.server.name)
    try:
        if pull.state != PullState.MERGED:
            asked_at = timezone.now()
            report = read_report(api, pull)
            with writing():
                news.server_answers(pull.server)
                news.record(pull, report, asked_at)
        if pull.state == PullState.MERGED and pull.due_at:
            _finish(api, pull)
        if api.low_until:
            raise RateLimited(api.low_until)
    except RateLimited as limit:
        with writing():
            news.server_limits(pull.server, limit.until, str(limit))
    except LoggedOut as remedy:
        with writing():
            news.server_wants_login(pull.server, str(remedy))
    except Refused as trouble:
        with writing():
            news.record_trouble(pull, str(trouble))
    else:
        return True
    return False


def _take_next() -> PullRequest | None:
    if not news.due_here().exists():
        return None
    with writing():
        if pull := _loaded(news.due_here()).first():
            PullRequest.objects.filter(pk=pull.pk).update(due_at=timezone.now() + LEASE)
        return pull


def _loaded(pulls: QuerySet[PullRequest]) -> QuerySet[PullRequest]:
    return pulls.select_related("server", "task__team")


def _finish(api: Api, pull: PullRequest) -> None:
    """The row stays due until all this is done, so a restart or a network failure only delays it."""
    take_in_merged_pulls(pull.task.team)
    row = PullRequest.objects.filter(pk=pull.pk)
    while pull.issues_to_close:
        notice = _close_issue(api, pull, pull.issues_to_close.pop(0))
        with writing():
            news.server_answers(pull.server)
            row.update(issues_to_close=pull.issues_to_close)
            if notice:
                row.update(notice=joined("\n", row.get().notice, notice))
    with writing():
        row.update(due_at=None, trouble="")
        pull_changed(pull)


def _close_issue(api: Api, pull: PullRequest, number: int) -> str:
    """Returns what the owner must be told. Someone may have closed it already."""
    path = f"repos/{pull.repository}/issues/{number}"
    try:
        issue = api.json(path)
        if issue.get("state") == "open" and "pull_request" not in issue:
            api.json(path, "PATCH", {"state": "closed", "state_reason": "completed"})
    except Declined as said:
        return Phrase("It is merged, but its issue %(number)s was not closed: %(said)s", number=number, said=str(said))
    return ""
