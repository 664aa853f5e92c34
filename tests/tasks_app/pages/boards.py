"""Rows for the report pages, written straight to the database so that thousands take a moment."""

from datetime import timedelta
from itertools import pairwise

from django.utils import timezone

from employees.models import Run
from tasks_app.models import AuditEntry, Dependency, Member, Message, Task, Team, Turn


def add_team(name="shop", **fields):
    return Team.objects.create(name=name, key=name, slug=name, host="local", target="main", private=True, **fields)


def add_member(team, name, **fields):
    return Member.objects.create(team=team, name=name, key=name.lower(), **{"runtime": "claude"} | fields)


def add_task(team, title="A task", **fields):
    return Task.objects.create(team=team, title=title, created_by="user", author=fields.get("member"), **fields)


def add_run(member, task=None, *, days_ago=0, seconds=60, purpose="work", **fields):
    started = timezone.now() - timedelta(days=days_ago)
    run = Run.objects.create(
        employee=member.employee,
        agent=member.name,
        runtime=member.runtime,
        status="finished",
        keeper_pid=0,
        keeper_started=0,
        log_kept=False,
        started_at=started,
        ended_at=started + timedelta(seconds=seconds),
        **fields,
    )
    return Turn.objects.create(team=member.team, member=member, task=task, run=run, purpose=purpose, slot=0, open=False)


def fill(team, member, count):
    """As many each of chained, failed and done tasks, of messages and of audit entries."""

    def tasks(**fields):
        return Task.objects.bulk_create(
            Task(team=team, member=member, author=member, title=f"Task {number}", created_by="user", **fields)
            for number in range(count)
        )

    chain = tasks(status="blocked", reason="dependency")
    Dependency.objects.bulk_create(Dependency(needs=first, task=then) for first, then in pairwise(chain))
    tasks(status="failed", reason="error", needs_owner=True)
    done = tasks(status="done")
    AuditEntry.objects.bulk_create(AuditEntry(team=team, task=task, actor="user", action="done") for task in done)
    Message.objects.bulk_create(
        Message(team=team, sender=member.name, recipient="user", body="Hello", from_agent=True) for _ in range(count)
    )
    add_run(member, done[-1], input_tokens=10)
