"""What becomes of a task when its author's run has come to its own end."""

from employees.models import Run
from employees.runs.markers import Ending, read_ending
from employees.runtimes.base import Trouble
from employees.runtimes.last_line import split_marker
from employees.runtimes.registry import get_runtime
from jaw_web import prepared
from jaw_web.phrase import Phrase
from tasks_app.engine.earlier_report import earlier_report
from tasks_app.engine.stuck_subtasks import report_stuck_subtasks
from tasks_app.engine.turn_prepare import conflict_notice
from tasks_app.models import AccessRequest, NoteKind, Purpose, Reason, Status, Task, Turn, Why
from tasks_app.state import escalation, gates, left_out
from tasks_app.state.access_requests import wait_for_access
from tasks_app.state.messages import count_waking_mail, unread, untold
from tasks_app.state.task_queries import has_open_subtasks
from tasks_app.state.transitions import leave_notice, move
from tasks_app.workspaces.task_commits import Work

NO_MARKER = Why(
    Reason.NO_MARKER,
    Phrase("The agent twice ended without saying whether it was done. Read its transcript, then reply or retry."),
)
SUMMARY_CHARACTERS = 1000
ASK_FOR_MARKER = "Your last message had no end marker. Finish the task if you have not, and end as described below."


def had_ended(turn: Turn, run: Run) -> bool:
    """Whether a run that failed had given its word first. A program's marker counts for more than its exit status."""
    by_marker = run.trouble == Trouble.OTHER and not get_runtime(run.runtime).needs_marker
    return turn.completed or (by_marker and read_ending(run.answer) is not None)


def work_ended(turn: Turn, task: Task, run: Run, work: Work) -> None:
    ending = _ending(turn, task, run)
    said = ending.text if ending else run.answer
    if (task.asked_for_marker or task.followed_up) and task.result not in said:  # the substance came before
        said = task.result if said in task.result else f"{task.result}\n\n{said}".strip()
    if work.conflicts:
        leave_notice(task, conflict_notice(work.conflicts))
    _keep_summary(turn, task, run)
    has_news = prepared.exists(untold, turn.task_id)
    if prepared.exists(lambda task: AccessRequest.objects.filter(task=task), task):
        if not (ending and ending.done):
            wait_for_access(task, said)
            return
        task.access_requests.all().delete()  # it has managed without
    if ending and not ending.done and not untold(turn.task_id).exclude(kind=NoteKind.SUBTASK).exists():
        escalation.ask_question(task, ending.text)
    elif has_open_subtasks(task):
        report_stuck_subtasks(task)
        move(task, Status.PENDING, retries=0)  # which blocks it on them, unless there is urgent news
    elif has_news or _has_mail(turn):
        move(task, Status.PENDING, retries=0, result=said, followed_up=task.followed_up or _was_done(turn, ending))
    elif ending is None and task.asked_for_marker:
        move(task, Status.FAILED, why=NO_MARKER, result=said)
    elif ending is None:
        leave_notice(task, ASK_FOR_MARKER)
        move(task, Status.PENDING, asked_for_marker=True, result=said)
    elif turn.purpose == Purpose.PLAN:
        gates.submit_plan(task, said)
    elif work.held_back and not left_out.author_was_told(task):
        left_out.tell_the_author(task, work.held_back)
        move(task, Status.PENDING, retries=0, result=said)
    else:
        left_out.hand_in(task, held_back=work.held_back, lost=work.unmergeable, result=said or earlier_report(task))


def _ending(turn: Turn, task: Task, run: Run) -> Ending | None:
    marked = read_ending(run.answer)
    if turn.completed and (marked is None or marked.done):
        return Ending(True, task.result or (marked.text if marked else run.answer))
    return marked or (None if get_runtime(run.runtime).needs_marker else Ending(True, run.answer.strip()))


def _keep_summary(turn: Turn, task: Task, run: Run) -> None:
    _body, marker, summary = split_marker(run.answer)
    if turn.purpose == Purpose.WORK and marker == "done" and summary:
        Task.objects.filter(pk=task.pk).update(summary=summary[:SUMMARY_CHARACTERS])


def _has_mail(turn: Turn) -> bool:
    from_agent = prepared.rows(
        lambda team, member: unread(team, member).values_list("from_agent", flat=True), turn.team, turn.member
    )
    return count_waking_mail(turn.team, from_agent)


def _was_done(turn: Turn, ending: Ending | None) -> bool:
    """A leader that has yet to hear its subtasks' results has nothing worth keeping to report."""
    return bool(ending and ending.done) and not untold(turn.task_id).filter(kind=NoteKind.SUBTASK).exists()
