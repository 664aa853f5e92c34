"""Which nudges a transaction sends."""

import pytest

from jaw_web.celery import app, nudge, withdraw_nudge
from jaw_web.db import writing

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def sent(monkeypatch):
    messages = []
    monkeypatch.setattr(app, "send_task", lambda name, args, **_: messages.append((name, *args)))
    return messages


def test_each_transaction_sends_the_same_nudge_once(sent):
    for _ in range(2):
        with writing():
            for team in (1, 2, 1):
                nudge("schedule", team)

    assert sent == [("schedule", 1), ("schedule", 2)] * 2


def test_a_withdrawn_nudge_is_sent_only_if_it_is_asked_for_again(sent):
    with writing():
        for team in (1, 2):
            nudge("schedule", team)
            withdraw_nudge("schedule", team)
        nudge("schedule", 2)

    assert sent == [("schedule", 2)]


def test_a_transaction_that_is_undone_does_not_swallow_the_next_ones_nudge(sent):
    with pytest.raises(ZeroDivisionError), writing():
        nudge("schedule", 1)
        raise ZeroDivisionError
    assert sent == []

    nudge("schedule", 1)
    assert sent == [("schedule", 1)]
