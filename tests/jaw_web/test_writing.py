"""Write transactions under contention."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import DatabaseError, connection, transaction

from jaw_web.db import after_commit, writing
from jaw_web.models import LoginAttempt
from jaw_web.shortages import is_disk_full

pytestmark = pytest.mark.django_db(transaction=True)


def in_threads(*jobs):
    def run(job):
        try:
            job()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as threads:
        list(threads.map(run, jobs))


def add_next_row():
    with writing():
        LoginAttempt.objects.create(username=str(LoginAttempt.objects.count()))


def test_reading_and_then_writing_never_races():
    in_threads(*[lambda: [add_next_row() for _ in range(20)]] * 8)

    assert sorted(map(int, LoginAttempt.objects.values_list("username", flat=True))) == list(range(160))


def test_an_inner_failure_undoes_only_the_inner_writes():
    with writing():
        add_next_row()
        with pytest.raises(ZeroDivisionError), writing():
            add_next_row()
            raise ZeroDivisionError
        after_commit(add_next_row)

    assert LoginAttempt.objects.count() == 2


def test_a_transaction_begun_by_the_admin_site_does_not_deadlock_with_a_waiting_writer():
    begun, queueing = threading.Event(), threading.Event()

    def admin_site():
        with transaction.atomic():
            begun.set()
            queueing.wait()
            for _ in range(50):
                add_next_row()

    def writer():
        begun.wait()
        connection.ensure_connection()
        queueing.set()
        add_next_row()

    in_threads(admin_site, writer)

    assert LoginAttempt.objects.count() == 51


def test_a_full_database_is_recognised_and_recovers():
    def fill():
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA max_page_count = 1")
        with pytest.raises(DatabaseError) as failure, writing():
            for _ in range(1000):
                LoginAttempt.objects.create(username="x" * 1_000_000)
        assert is_disk_full(failure.value)

    if connection.vendor != "sqlite":
        pytest.skip("only SQLite can be told to run out of room")
    in_threads(fill)

    add_next_row()
    assert LoginAttempt.objects.count() == 1
