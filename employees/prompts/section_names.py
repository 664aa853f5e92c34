"""The names of a prompt's sections, as a page shows them. The agent reads them in English, and so they are stored."""

from django.utils.translation import gettext, gettext_noop

NAMES = (
    gettext_noop("Asked for later"),
    gettext_noop("Carry on"),
    gettext_noop("Check output"),
    gettext_noop("Definition of done"),
    gettext_noop("Delegation"),
    gettext_noop("Earlier findings"),
    gettext_noop("Earlier tasks that this one follows up"),
    gettext_noop("Employee"),
    gettext_noop("How to end"),
    gettext_noop("Messages"),
    gettext_noop("News on this task"),
    gettext_noop("Runtime notes"),
    gettext_noop("Screenshots"),
    gettext_noop("So far"),
    gettext_noop("Take care"),
    gettext_noop("Tasks that this one builds on"),
    gettext_noop("The approved plan"),
    gettext_noop("The auditor's remarks on the plan"),
    gettext_noop("The author's report"),
    gettext_noop("The commit message"),
    gettext_noop("The plan"),
    gettext_noop("The plan that was sent back"),
    gettext_noop("The result to judge"),
    gettext_noop("The task that this one takes back"),
    gettext_noop("The whole diff"),
    gettext_noop("What has changed since this gate failed it"),
    gettext_noop("What has changed since this gate passed it"),
    gettext_noop("What the owner told its subtasks"),
    gettext_noop("What this is part of"),
    gettext_noop("Worker context"),
    gettext_noop("Your answer"),
    gettext_noop("Your brief"),
    gettext_noop("Your earlier plan"),
    gettext_noop("Your earlier report"),
    gettext_noop("Your instructions"),
    gettext_noop("Your job"),
    gettext_noop("Your reports"),
)
# Those that end in a value, by the words before it.
OPENINGS = {
    "Skill: ": gettext_noop("Skill: %(name)s"),
    "Attempt ": gettext_noop("Attempt %(name)s"),
    "Task #": gettext_noop("Task #%(name)s"),
    "Files changed, as in ": gettext_noop("Files changed, as in %(name)s"),
}


def shown_name(title: str) -> str:
    for opening, wording in OPENINGS.items():
        if title.startswith(opening):
            return gettext(wording) % {"name": title.removeprefix(opening)}
    return gettext(title) if title in NAMES else title
