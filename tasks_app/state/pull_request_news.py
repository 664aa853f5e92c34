"""What follows from a look at a pull request, and when the next one is due."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from jaw_web.access.caller import Caller
from jaw_web.address import public_url
from jaw_web.phrase import Phrase, joined
from tasks_app.models import (
    Delivery,
    Feedback,
    FeedbackKind,
    GitHubServer,
    Landing,
    PullRequest,
    PullState,
    Task,
)
from tasks_app.state.alerts import queue_alert
from tasks_app.state.events import needs_changed, tasks_changed
from tasks_app.state.landings import YET_TO_LEAVE, mark_merged_on_remote
from tasks_app.state.pull_requests import pull_changed, source_issues, taking_fixes

GITHUB = Caller("GitHub")
LONGEST_PAUSE = timedelta(minutes=15)
LOGGED_OUT_PAUSE = timedelta(minutes=5)
BACK_OFF = 0.1  # the pause, as a share of the time for which nothing has changed


@dataclass(frozen=True)
class Report:
    columns: dict[str, Any]  # of `PullRequest`
    commits: list[str]  # the latest on its branch
    feedback: list[Feedback]  # all that still stands, unsaved


def next_look(pull: PullRequest) -> datetime:
    now = timezone.now()
    return now + max(
        timedelta(seconds=settings.JAW_GITHUB_SECONDS), min((now - pull.changed_at) * BACK_OFF, LONGEST_PAUSE)
    )


def due_here() -> QuerySet[PullRequest]:
    """A team whose checkout is on one host uses the `gh` of that host."""
    now = timezone.now()
    due = PullRequest.objects.filter(due_at__lte=now).exclude(server__not_before__gt=now).order_by("due_at")
    return due.filter(task__team__host__in=("", settings.JAW_HOST_NAME)) if settings.JAW_CLUSTER else due


def record(pull: PullRequest, report: Report, asked_at: datetime) -> None:
    pull.refresh_from_db()
    if pull.state == PullState.MERGED or (pull.looked_at and pull.looked_at > asked_at):
        return  # a later look has overtaken this one
    was, had_trouble = pull.state, pull.trouble
    changed = any(getattr(pull, name) != value for name, value in report.columns.items())
    for name, value in report.columns.items():
        setattr(pull, name, value)
    if delivery := Delivery.objects.filter(task=pull.task_id, url=pull.url, commit__in=report.commits).first():
        pull.commit, pull.landing_ids = delivery.commit, delivery.landing_ids
    if pull.state == PullState.MERGED:
        _merged(pull)
    elif pull.state == PullState.CLOSED and was != PullState.CLOSED:
        _closed(pull)
    elif pull.is_open and was == PullState.CLOSED:
        pull.notice = ""
    new, withdrawn = _keep_feedback(pull, report.feedback)
    if changed or new or withdrawn:
        pull.changed_at = timezone.now()
    pull.looked_at, pull.trouble = asked_at, ""
    pull.due_at = None if pull.state == PullState.CLOSED else next_look(pull)
    pull.save()
    if new and taking_fixes().filter(pk=pull.pk).exists():
        _alert(pull, joined("\n", *(_headline(each) for each in new[:10])))
    if changed or new or withdrawn or had_trouble:
        pull_changed(pull)


def record_trouble(pull: PullRequest, trouble: str) -> None:
    row = PullRequest.objects.filter(pk=pull.pk)
    row.exclude(due_at=None).update(due_at=next_look(pull))
    if row.exclude(trouble=trouble).update(trouble=trouble):
        pull_changed(pull)


def server_answers(server: GitHubServer) -> None:
    """A rate limit that has yet to end stays, since another thread may just have met it."""
    mended = GitHubServer.objects.filter(Q(logged_out=True) | Q(not_before__lte=timezone.now()), pk=server.pk)
    if mended.update(not_before=None, trouble="", logged_out=False, needs_owner=False):
        _server_changed(server)


def server_limits(server: GitHubServer, until: datetime, trouble: str) -> None:
    values = {"not_before": until, "trouble": trouble, "logged_out": False, "needs_owner": False}
    GitHubServer.objects.filter(pk=server.pk).update(**values)
    _server_changed(server)


def server_wants_login(server: GitHubServer, remedy: str) -> None:
    """The owner is told once, however many pull requests wait and however often the panel tries again."""
    row = GitHubServer.objects.filter(pk=server.pk)
    row.update(not_before=timezone.now() + LOGGED_OUT_PAUSE, trouble=remedy)
    if row.filter(logged_out=False).update(logged_out=True, needs_owner=True):
        queue_alert(Phrase("Pull requests on %(server)s cannot be followed", server=server), remedy)
        _server_changed(server)


def _server_changed(server: GitHubServer) -> None:
    for pull in server.pull_requests.exclude(due_at=None):
        pull_changed(pull)
    needs_changed()


def _keep_feedback(pull: PullRequest, standing: list[Feedback]) -> tuple[list[Feedback], int]:
    """An edited comment gets a new id, so that a click never hands over words that the owner has not seen."""
    texts = {each.key: each.text for each in standing}
    stale = [
        each.pk
        for each in pull.feedback.filter(waiting=True)
        if each.key not in texts or (each.kind != FeedbackKind.JOB and each.text != texts[each.key])
    ]
    pull.feedback.filter(pk__in=stale).delete()
    known = set(pull.feedback.values_list("key", flat=True))
    new = list({each.key: each for each in standing if each.key not in known}.values())
    for each in new:
        each.pull_request = pull
    return Feedback.objects.bulk_create(new), len(stale)


def _merged(pull: PullRequest) -> None:
    tasks = list(Task.objects.filter(landings__in=pull.landing_ids).distinct().select_related("team"))
    mark_merged_on_remote(pull.task.team, pull.landing_ids, pull.merge_commit)
    if tasks:
        tasks_changed(tasks, GITHUB, "merged", pull.url)
    pull.issues_to_close = _own_issues(pull, tasks)
    is_behind = pull.fix_asked_by or Landing.objects.filter(YET_TO_LEAVE, task__in=tasks).exists()
    text = Phrase("It was merged without the latest correction. Deliver or merge that by itself once it is done.")
    pull.notice, pull.fix_asked_by = text if is_behind else "", ""


def _own_issues(pull: PullRequest, tasks: list[Task]) -> list[int]:
    """An imported file can name any address, so the issues of another repository are left alone."""
    issues = [address for _url, address in source_issues([task.pk for task in tasks])]
    home = (pull.server.name, pull.repository.lower())
    return [each.number for each in issues if (each.server, each.repository.lower()) == home]


def _closed(pull: PullRequest) -> None:
    tasks_changed([pull.task], GITHUB, "pull request closed", pull.url)
    pull.fix_asked_by = ""
    if taking_fixes().filter(pk=pull.pk).exists():  # as the row still stands
        pull.notice = Phrase("It was closed without merging, so #%(id)s is still unmerged.", id=pull.task_id)
        _alert(pull, pull.notice)


def _headline(feedback: Feedback) -> str:
    if feedback.kind == FeedbackKind.JOB:
        return Phrase("The job %(name)s failed.", name=feedback.by)
    return Phrase("%(name)s commented.", name=feedback.by)


def _alert(pull: PullRequest, text: str) -> None:
    team = pull.task.team
    title = Phrase("%(team)s: the pull request of %(task)s needs you", team=team, task=pull.task)
    queue_alert(title, joined("\n", text, f"{public_url()}/teams/{quote(team.name)}/tasks/{pull.task_id}/"))
