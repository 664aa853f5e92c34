"""A prepared query answers as the ORM does. These fail if Django changes the parts of its compiler that it uses."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.db.models import Exists, OuterRef

from jaw_web import prepared
from tasks_app.models import Status, Task, Turn
from tests.tasks_app.state.desk import Desk

HOSTILE = "'); DROP TABLE tasks_app_task; -- %s 한글"


@pytest.fixture
def tasks(db):
    desk = Desk()
    desk.hire("ann")
    return [desk.add("First", agent="ann"), desk.add(HOSTILE), desk.add("Third", backlog=True)]


def by_member(member):
    return Task.objects.filter(member=member)


def by_ids(ids):
    return Task.objects.filter(pk__in=ids)


def but_for(ids):
    return Task.objects.exclude(pk__in=ids)


def by_title_and_status(title, status):
    return Task.objects.filter(title=title, status=status)


def by_title_if_any(title):
    return Task.objects.filter(title=title) if title else Task.objects.all()


def as_columns(team):
    busy = Exists(Turn.objects.filter(task=OuterRef("pk"), team=team))
    return Task.objects.filter(team=team).values_list("title", "created_at", "addressed", busy)


def test_each_call_gets_the_answer_for_its_own_values(tasks):
    first, second, third = tasks
    lists = [[first.pk], [second.pk], [third.pk, first.pk], {second.pk, third.pk}, [], [0], list(range(100))]
    calls = [
        *((by_member, member) for member in (first.member, None, first.member_id, first.member_id + 1)),
        *((build, ids) for build in (by_ids, but_for) for ids in lists),
        *((by_title_and_status, title, status) for title in (HOSTILE, "Third", "") for status in Status),
        *((by_title_if_any, title) for title in ("First", "", "Third")),
        (as_columns, first.team),
        (lambda pk: Task.objects.filter(pk=pk), 2**70),
    ]

    for build, *values in calls * 2:
        expected = list(build(*values))
        assert prepared.rows(build, *values) == expected, (build, values)
        assert prepared.rows(build, *values, limit=2) == expected[:2]
        assert prepared.first(build, *values) == next(iter(expected), None)
        assert prepared.exists(build, *values) == bool(expected)


def test_rows_are_whole_and_fresh_and_bring_what_is_related(tasks, django_assert_num_queries):
    def with_member(pk):
        return Task.objects.filter(pk=pk).select_related("team", "member")

    prepared.first(with_member, tasks[0].pk).title = "Changed in memory"
    stock = with_member(tasks[0].pk).get()

    with django_assert_num_queries(1):
        task = prepared.first(with_member, tasks[0].pk)
        for ours, theirs in ((task, stock), (task.team, stock.team), (task.member, stock.member)):
            assert vars(ours) | {"_state": None} == vars(theirs) | {"_state": None}


def test_a_query_is_built_once(tasks, monkeypatch):
    assert prepared.rows(by_ids, [tasks[0].pk]) == [tasks[0]]
    monkeypatch.setattr(connection.ops.compiler("SQLCompiler"), "as_sql", None)
    monkeypatch.setattr(Task, "objects", None)

    assert prepared.rows(by_ids, [tasks[1].pk]) == [tasks[1]]


def test_each_thread_uses_its_own_connection(tasks):
    def in_another_thread():
        try:
            return prepared.rows(by_ids, [tasks[0].pk])
        finally:
            connection.close()

    assert prepared.rows(by_ids, [tasks[0].pk]) == [tasks[0]]
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(in_another_thread).result() == []  # this test's transaction is not committed


def test_a_value_that_would_be_frozen_or_misread_is_refused(tasks):
    with pytest.raises(TypeError, match="variable from outside"):
        prepared.rows(lambda: Task.objects.filter(pk=tasks[0].pk))
    with pytest.raises(TypeError, match="cannot take"):
        prepared.rows(lambda moment: Task.objects.filter(created_at=moment), tasks[0].created_at)
    with pytest.raises(AttributeError):
        prepared.rows(lambda task: Task.objects.filter(team=task.team_id), tasks[0])
