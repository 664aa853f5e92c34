"""Saying so when a snapshot could not take all of an agent's edits."""

from jaw_web.access.caller import PANEL
from jaw_web.db import writing
from tasks_app.git import Worktree
from tasks_app.models import Member, Message, Task, Turn
from tasks_app.state import left_out
from tasks_app.state.messages import post

NAMED = 10


def held_back_lines(worktree: Worktree) -> tuple[str, ...]:
    lines = [f"`{each.place}` is {each.cause}." for each in worktree.held_back]
    return (*lines[:NAMED], f"There are {len(lines) - NAMED} more.") if lines[NAMED:] else tuple(lines)


def unmergeable_lines(worktree: Worktree, member: Member) -> tuple[str, ...]:
    lines = [
        f"What {member.name} wrote in the copied file `{path}` is not merged, since such a file may hold secrets."
        for path in worktree.edited_copies[:NAMED]
    ]
    for edits in worktree.left_out:
        text = f"What {member.name} wrote in the submodule `{edits.folder.relative_to(worktree.folder)}` is not merged."
        if edits.repository:
            text += f" It is on the branch `{edits.branch}` of `{edits.repository}`."
        else:
            text += f" There is no local copy of the submodule to save it to, so it is only in `{edits.folder}`."
        lines.append(text)
    return (*lines, *worktree.not_kept[:NAMED])


def report_left_out(worktree: Worktree, member: Member, task: Task | None = None) -> None:
    """On the task and to the owner, once each: every snapshot finds the same edits again."""
    for text in unmergeable_lines(worktree, member):
        with writing():
            if task:
                left_out.note_losses(task, [text])
            _tell_the_owner_once(member, text)


@writing()
def report_dropped(member: Member, lines: tuple[str, ...]) -> None:
    text = f"These were never committed, and are now gone from the worktree of {member.name}. {' '.join(lines)}"
    _tell_the_owner_once(member, text)
    last = Turn.objects.filter(member=member, open=False).exclude(run=None).order_by("id").last()
    task = last.task if last else None
    if task and not task.is_finished and not left_out.author_was_told(task):  # so nobody chose to do without them
        left_out.note_losses(task, [text])


def _tell_the_owner_once(member: Member, text: str) -> None:
    if not Message.objects.filter(team=member.team, member=None, sender=PANEL.name, body=text).exists():
        post(member.team, PANEL.name, None, text)
