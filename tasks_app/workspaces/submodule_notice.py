"""Saying so when a snapshot could not take all of an agent's edits."""

from jaw_web.access.caller import PANEL
from jaw_web.db import writing
from tasks_app.git import Worktree
from tasks_app.models import Member, Message, Note, NoteKind, Task
from tasks_app.state.messages import post


def report_submodule_edits(worktree: Worktree, member: Member, task: Task | None = None) -> None:
    """On the task and to the owner, once each: every snapshot finds the same edits again."""
    for edits in worktree.left_out:
        text = f"What {member.name} wrote in the submodule `{edits.folder.relative_to(worktree.folder)}` is not merged."
        if edits.repository:
            text += f" It is on the branch `{edits.branch}` of `{edits.repository}`."
        else:
            text += f" There is no local copy of the submodule to save it to, so it is only in `{edits.folder}`."
        with writing():
            if task:
                Note.objects.get_or_create(
                    task=task, kind=NoteKind.NOTICE, by=PANEL.name, text=text, defaults={"told": True}
                )
            if not Message.objects.filter(team=member.team, member=None, sender=PANEL.name, body=text).exists():
                post(member.team, PANEL.name, None, text)
