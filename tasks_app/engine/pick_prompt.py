"""What the reviewer that picks among attempts is handed. Nothing in it may tell who wrote which.

An attempt is given as a git tree. Its commit would name its author and its task, and its branch its task.
"""

import re

from employees.prompts.assembly import Section
from jaw_web.phrase import Phrase
from tasks_app.engine.task_story import REQUESTS, clipped, labelled, latest, paragraphs, quoted
from tasks_app.models import Task
from tasks_app.state.attempts import lettered
from tasks_app.workspaces.team_branches import repository_with

RESULT_CHARACTERS = 20_000


def attempt_sections(contest: Task, diff_bytes: int) -> list[Section]:
    attempts = lettered(contest)
    told_to_all = set(contest.notes.values_list("text", flat=True))
    return [
        Section(Phrase("Attempt %(name)s", name=letter), _described(attempt, told_to_all, diff_bytes // len(attempts)))
        for letter, attempt in attempts.items()
    ]


def _described(attempt: Task, told_to_all: set[str], diff_bytes: int) -> str:
    requests = attempt.notes.filter(kind__in=REQUESTS).values_list("text", flat=True)
    asked = labelled("Asked of this attempt alone", latest([each for each in requests if each not in told_to_all]))
    if not attempt.has_change:
        return paragraphs(asked, "It changes no file.", labelled("Its result", _unsigned(attempt)))
    repository = repository_with(attempt)  # in a cluster, another host may have made the commit
    tree = repository.tree_of(attempt.commit)
    return paragraphs(
        asked,
        f"Its files are the git tree {tree}. Its whole change, as in `git diff {attempt.base[:10]} {tree[:10]}`:",
        quoted(repository.patch(attempt.base, tree, limit=diff_bytes)),
    )


def _unsigned(attempt: Task) -> str:
    """Only where the result is all that there is to judge, since a report's manner gives its author away."""
    name = re.compile(rf"(?<!\w){re.escape(str(attempt.member))}(?!\w)|#{attempt.pk}\b", re.IGNORECASE)
    return clipped(name.sub("[the author]", attempt.result), RESULT_CHARACTERS)
