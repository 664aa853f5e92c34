"""A reply to a task that is under way. The test plays the CLI."""

import pytest

from employees.models import Run
from employees.runs.event_store import News
from jaw_web.access.caller import OWNER, Caller
from jaw_web.db import writing
from tasks_app.actions import inbox, task_reply, tasks
from tasks_app.engine import steering, turn_advance, turn_finish
from tasks_app.models import Team, Turn
from tasks_app.state.messages import untold
from tasks_app.state.transitions import reload_task
from tests.tasks_app.state.desk import Desk


class Author:
    def __init__(self, desk):
        self.task = desk.add()
        self.turn_id = desk.turn_on(self.task).pk
        self.run = desk.start(self.turn)

    @property
    def turn(self):
        return turn_advance.load(self.turn_id)

    @writing()
    def show(self, heard=(), **progress):
        Run.objects.filter(pk=self.run.pk).update(progress=progress)
        self.run.refresh_from_db()
        steering.on_news([News(self.run, 0, None, False, list(heard), has_opening=bool(progress))])
        self.run.refresh_from_db()

    def reply(self, text="Make it blue."):
        task_reply.reply(OWNER, self.task, text)
        return self.task.notes.last()

    def end(self, status, answer=""):
        with writing():
            Run.objects.filter(pk=self.run.pk).update(status=status, answer=answer)
        turn_finish.close(self.turn)
        return reload_task(self.task)

    def news_on_a_tool(self):
        return inbox.take_news(Caller("ann", self.run.pk))


@pytest.fixture
def desk(db):
    desk = Desk()
    desk.hire("ann")
    return desk


@pytest.fixture
def author(desk):
    return Author(desk)


def test_an_interrupted_author_goes_on_at_once_and_pays_nothing(desk, author):
    urgent = desk.add(priority=9)
    author.show(between_steps=True)
    assert not author.run.stop_requested
    note = author.reply()

    author.show(between_steps=True)
    assert author.run.stop_requested
    assert author.news_on_a_tool() == ""
    task = author.end("stopped")

    assert (task.status, task.rounds, task.retries) == ("in_progress", 0, 0)
    assert desk.turn_on(urgent) is None
    assert note in untold(desk.turn_on(task).task_id)


@pytest.mark.parametrize(
    ("progress", "stopped"),
    [({"between_steps": True}, True), ({}, False), ({"between_steps": True, "finished": True}, False)],
)
def test_only_a_run_between_steps_is_stopped(author, progress, stopped):
    author.show(**progress)
    author.reply()

    steering.bring_replies(author.turn, author.run)

    assert author.turn.steered == stopped


@pytest.mark.parametrize("progress", [{"between_steps": True}, {"listening": True}])
def test_a_reply_that_comes_as_the_run_ends_gets_a_run_before_the_gates(desk, author, progress):
    note = author.reply()
    author.show(**progress)

    task = author.end("finished", "TASK_DONE: red")

    assert (task.status, task.result, task.rounds) == ("pending", "red", 0)
    assert list(untold(desk.turn_on(task).task_id)) == [note]


def test_a_reply_that_the_cli_acknowledged_is_not_told_again(author):
    note = author.reply()
    author.show(listening=True, between_steps=True)
    assert (author.news_on_a_tool(), author.run.stop_requested) == ("", False)

    author.show(heard=[note.pk])

    assert author.end("finished", "TASK_DONE: blue").status in ("review", "done")
    assert author.task.notes.get().heard_at


def test_a_reply_that_rode_along_on_a_tool_stops_nothing(author):
    author.reply()

    assert "Make it blue." in author.news_on_a_tool()
    author.show(between_steps=True)

    assert not author.run.stop_requested
    assert author.task.notes.get().heard_at


def test_a_run_that_spent_the_last_of_the_budget_is_not_resumed(desk, author):
    author.reply()
    author.show(between_steps=True)
    with writing():
        Team.objects.update(budget_tokens=10, spent_tokens=11)

    assert desk.turn_on(author.end("stopped")) is None


def test_a_reply_before_the_run_starts_is_left_for_its_prompt(desk):
    turn = desk.turn_on(task := desk.add())

    task_reply.reply(OWNER, task, "Make it blue.")

    assert [note.text for note in untold(turn.task_id)] == ["Make it blue."]
    assert Turn.objects.filter(pk=turn.pk, open=True, halted=False, steered=False).exists()


def test_a_reply_while_a_verifier_judges_takes_the_task_back_to_its_author(desk):
    desk.hire("vera", role="reviewer")
    task = desk.step(desk.add())
    desk.start(judging := desk.turn_on(task))

    task = task_reply.reply(OWNER, task, "Make it blue.")

    assert (task.status, task.rounds) == ("pending", 0)
    assert Turn.objects.filter(pk=judging.pk, purpose="v1", halted=True, steered=False).exists()


def test_stop_wins_and_the_reply_waits_for_retry(author):
    author.reply()
    author.show(between_steps=True)

    tasks.stop_run(OWNER, author.run)

    assert author.end("stopped").reason == "stopped"
    assert not Turn.objects.filter(open=True).exists()
    assert not author.task.notes.get().told
