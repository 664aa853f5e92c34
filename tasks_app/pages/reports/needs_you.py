"""Everything, in any team, that will not move until the owner acts."""

from collections.abc import Sized
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, F, Func, IntegerField, OuterRef, Prefetch, Q, QuerySet, Subquery

from jaw_web import prepared
from tasks_app.models import (
    UNFINISHED,
    CheckedTree,
    GitHubServer,
    Member,
    Message,
    Note,
    NoteKind,
    PullRequest,
    Reason,
    Shipment,
    Status,
    Task,
    Team,
)
from tasks_app.pages.reports.stuck_tasks import StuckTasks, stuck_tasks
from tasks_app.state.batches import red_check
from tasks_app.state.check_plan import waiting_for_green
from tasks_app.state.pull_requests import pulls_needing_owner, servers_needing_owner, waiting_feedback
from tasks_app.state.readiness import teams_without_a_worker

SHOWN = 50  # of each kind; the next ones move up as these are dealt with


def waiting_tasks() -> QuerySet[Task]:
    """A spent budget counts once, for its team."""
    return Task.objects.filter(needs_owner=True).exclude(reason=Reason.BUDGET)


def unread_messages() -> QuerySet[Message]:
    # Naming the teams lets the database use the index of unread messages.
    return Message.objects.filter(team__in=Team.objects.values("pk"), member=None, delivered_at=None)


def teams_over_budget() -> QuerySet[Team]:
    """Those whose spent budget holds work back."""
    spent = Q(spent_tokens__gte=F("budget_tokens")) | Q(spent_usd__gte=F("budget_usd"))
    work_left = Task.objects.filter(team=OuterRef("pk"), status__in=set(UNFINISHED) - {Status.BACKLOG})
    return Team.objects.filter(spent, Exists(work_left))


def stuck_shipments() -> QuerySet[Shipment]:
    return Shipment.objects.filter(needs_owner=True)


def members_in_trouble() -> QuerySet[Member]:
    """Those whose trouble no waiting task already tells of."""
    told = waiting_tasks().filter(member=OuterRef("pk"), reason=OuterRef("trouble_reason"))
    return Member.objects.filter(~Exists(told), removed=False).exclude(trouble="")


def needs_you_count() -> int:
    return _recorded_needs() + len(stuck_tasks())


def _recorded_needs() -> int:
    return sum(prepared.rows(_count_of_each_kind))


def _count_of_each_kind() -> QuerySet[Any, int]:
    """In one query, since every page shows their sum."""
    count = Func("pk", function="COUNT", output_field=IntegerField())  # `Count` would group the rows
    first, *others = (
        kind().order_by().values_list(count, flat=True)
        for kind in (
            waiting_tasks,
            unread_messages,
            teams_over_budget,
            stuck_shipments,
            pulls_needing_owner,
            servers_needing_owner,
            members_in_trouble,
            teams_without_a_worker,
        )
    )
    return first.union(*others, all=True)


@dataclass(frozen=True)
class RedCheck:
    """One task stands for all of its team that wait for the check to pass."""

    task: Task
    waiting: int
    failure: CheckedTree | None


@dataclass(frozen=True)
class Needs:
    red_checks: list[RedCheck]
    tasks: list[Task]
    messages: list[Message]
    budgets: list[Team]
    merges: list[Shipment]
    pulls: list[PullRequest]
    servers: list[GitHubServer]
    members: list[Member]
    unstaffed: list[Team]
    stuck_tasks: list[StuckTasks]
    count: int

    @property
    def not_shown(self) -> int:
        shown: tuple[Sized, ...] = (self.tasks, self.messages, self.budgets, self.merges, self.members, self.unstaffed)
        return self.count - sum(map(len, (*shown, self.red_checks, self.stuck_tasks, self.pulls, self.servers)))


def gather_needs() -> Needs:
    stranded = Count("tasks", filter=Q(tasks__status=Status.PENDING, tasks__member=None))
    stuck = stuck_tasks()
    question = Note.objects.filter(task=OuterRef("pk"), kind=NoteKind.QUESTION).order_by("-pk").values("text")[:1]
    tasks = waiting_tasks().select_related("team", "member").annotate(question=Subquery(question))
    feedback = Prefetch("feedback", waiting_feedback(), to_attr="waiting_feedback")
    # Blocked before failed, so that no pile of failures hides a question.
    shown = list(tasks.order_by("status", "-updated_at")[:SHOWN])
    red = [task for task in shown if task.reason == Reason.CHECK_RED]
    return Needs(
        red_checks=[RedCheck(task, waiting_for_green(task.team).count(), red_check(task.team)) for task in red],
        tasks=[task for task in shown if task not in red],
        messages=list(unread_messages().select_related("team").prefetch_related("attachments")[:SHOWN]),
        budgets=list(teams_over_budget()[:SHOWN]),
        merges=list(stuck_shipments().select_related("team", "task")[:SHOWN]),
        pulls=list(pulls_needing_owner().select_related("task__team").prefetch_related(feedback)[:SHOWN]),
        servers=list(servers_needing_owner()),
        members=list(members_in_trouble().select_related("team")[:SHOWN]),
        unstaffed=list(teams_without_a_worker().annotate(stranded=stranded)[:SHOWN]),
        stuck_tasks=stuck,
        count=_recorded_needs() + len(stuck),
    )
