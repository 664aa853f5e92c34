"""Keeping the files that a run left, however it ended."""

from dataclasses import dataclass

from django.utils import timezone

from employees.models import Access
from employees.runs.markers import read_ending
from jaw_web import limits
from jaw_web.access.caller import OWNER, Caller
from tasks_app.models import Attachment, Purpose, Status, Task, TaskKind, Turn
from tasks_app.state import escalation, left_out
from tasks_app.state.task_files import attach_to_task
from tasks_app.state.task_insert import add_task
from tasks_app.state.transitions import move
from tasks_app.workspaces import task_commits
from tasks_app.workspaces.evidence import collect_evidence
from tasks_app.workspaces.left_out import held_back_lines, report_left_out, unmergeable_lines
from tasks_app.workspaces.locks import worktree_lock
from tasks_app.workspaces.paths import member_folder, worktree_in
from tasks_app.workspaces.team_branches import branches_of


@dataclass(frozen=True)
class Snapshot:
    turn: Turn
    task: Task | None  # None for edits that were made outside any task
    work: task_commits.Work

    def store(self) -> None:
        """Call inside `writing()`."""
        turn, member = self.turn, self.turn.member
        if self.task:
            Task.objects.filter(pk=self.task.pk).update(**self.work.columns)
        elif member and turn.run:
            task = add_task(
                Caller(member.name, turn.run.pk),
                turn.team,
                member,
                TaskKind.EDITS,
                title=f"Edits that {member.name} made outside a task",
                description="\n\n".join([member.brief, *turn.messages.values_list("body", flat=True)]).strip(),
                author=member,
                started_at=timezone.now(),
                **self.work.columns,
            )
            attach_to_task(task, list(Attachment.objects.filter(message__turn=turn)[: limits.TASK_ATTACHMENTS]))
            left_out.note_losses(task, self.work.unmergeable)
            ending = read_ending(turn.run.answer)
            if turn.stopped:
                move(task, Status.CANCELLED, OWNER)
            elif ending and not ending.done:
                escalation.ask_question(task, ending.text)
            elif not (turn.run.trouble or turn.halted):  # else it is unfinished, and its author goes on with it
                left_out.hand_in(task, held_back=self.work.held_back, result=ending.text if ending else turn.run.answer)


def take_snapshot(turn: Turn) -> Snapshot | None:
    """Snapshot the worktree of a run that could write. Raises `GitError` if that fails."""
    member, run = turn.member, turn.run
    if not (member and run) or run.access == Access.READ_ONLY or turn.purpose not in (Purpose.WORK, Purpose.MESSAGE):
        return None
    branches = branches_of(turn.team, turn)
    worktree = worktree_in(branches.repository, member_folder(member))
    with worktree_lock(member):
        if task := turn.task or member.tasks.filter(status=Status.IN_PROGRESS).exclude(commit="").first():
            started_from = turn.commit if turn.task else task.commit
            work = task_commits.save(branches, worktree, task, member, started_from=started_from)
            collect_evidence(turn, work.commit)
            return Snapshot(turn, task, work)
        # The run may have claimed and completed tasks, so its own edits are those since the last of them.
        before = Turn.objects.values_list("commit", flat=True).get(pk=turn.pk)
        commit = worktree.snapshot(f"Edits of {member.name}", author=member.name, with_bulk=turn.team.takes_bulk)
        report_left_out(worktree, member)
        if commit == before:
            return None
        branches.rescue(member, commit)
        omitted = held_back_lines(worktree), unmergeable_lines(worktree, member)
        return Snapshot(turn, None, task_commits.Work(before, commit, (), worktree.commit_message(), *omitted))
