"""Asking an author for the message with which its task reaches the user's history."""

from functools import lru_cache
from pathlib import Path

from employees.prompts.assembly import Section
from jaw_web.phrase import Phrase
from tasks_app.engine.prompt_texts import text
from tasks_app.engine.task_story import clipped, labelled, paragraphs
from tasks_app.git import Repository
from tasks_app.models import Task
from tasks_app.workspaces.commit_messages import summary_message

SUBJECTS = 6
SUBJECT_CHARACTERS = 200
TITLE = Phrase("The commit message")


def commit_section(task: Task, repository: Repository) -> Section:
    """Empty for a task that is no commit of its own in a repository of the user's."""
    if task.parent_id or task.resolves or task.team.private:
        return Section(TITLE, "")
    if task.owners_message:
        words = labelled("The owner has written it, so you need not commit", clipped(task.owners_message))
        return Section(TITLE, words)
    tip = repository.tip(task.team.target)
    present = clipped(task.authors_message or summary_message(task))
    words = paragraphs(
        text("commit"),
        labelled(f"The latest subjects on {task.team.target}", _subjects(repository.path, tip) if tip else ""),
        labelled("The message so far. Commit a new one unless it still fits the whole task", present),
    )
    return Section(TITLE, words)


@lru_cache(maxsize=64)
def _subjects(repository: Path, commit: str) -> str:
    """The target seldom moves, so few runs wait for git."""
    return "\n".join(each[:SUBJECT_CHARACTERS] for each in Repository(repository).subjects(commit, SUBJECTS))
