"""What a verifier is handed. Everything that the author wrote is quoted, so that it reads as material."""

import re
from pathlib import Path

from employees.prompts.assembly import Section
from jaw_web import limits
from tasks_app.engine.prompts import brief, quoted, task_text, text
from tasks_app.git import Change, Repository
from tasks_app.models import Gate, Member, NoteKind, Purpose, Status, Task
from tasks_app.state.gate_passes import last_words

DIFF_BYTES = 200 * limits.KB
LISTED_FILES = 300
MOST_IMAGES = 8
IMAGE_BYTES = 5 * limits.MB
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif")
TEST_PATH = re.compile(
    r"(^|/)(tests?|specs?|__tests__|e2e)/|(^|/)(test_|conftest\.|tests?\.)[^/]*$|[._-](tests?|spec)\.\w+$|Tests?\.\w+$"
)

Span = tuple[str, str]  # from one commit to another


def verifier_prompt(
    purpose: str, task: Task, judge: Member, repository: Repository, tree: Path
) -> tuple[list[Section], list[Path]]:
    """The prompt's sections, and the screenshots that the change holds."""
    asked_later = task.notes.filter(kind__in=(NoteKind.REPLY, NoteKind.COMMENT)).values_list("text", flat=True)
    sections = [
        brief(judge),
        Section("Your job", text(purpose)),
        Section(f"Task #{task.pk}", quoted(task_text(task))),
        Section("Definition of done", quoted(task.dod)),
        Section("Asked for later", quoted("\n\n".join(asked_later))),
    ]
    images: list[Path] = []
    if purpose == Purpose.AUDIT:
        sections.append(Section("The plan", quoted(task.plan)))
    else:
        spans = [*(_landed_below(task) if task.parent_id else []), *[(task.base, task.commit)] * task.has_change]
        changes = [change for span in spans for change in repository.changes(*span)]
        images = _screenshots(changes, tree)
        sections += _evidence(purpose, task, spans, changes, repository)
        sections.append(Section("Screenshots", quoted("\n".join(str(each.relative_to(tree)) for each in images))))
    sections.append(Section("How to end", text("verdict")))
    return [section for section in sections if section.text], images


def _landed_below(task: Task) -> list[Span]:
    """Subtasks at any depth land on the root's branch, so a task in between has their work in its base."""
    spans = []
    for subtask in task.subtasks.order_by("finished_at"):
        spans += _landed_below(subtask)
        if subtask.status == Status.DONE and subtask.candidate:
            spans.append((subtask.candidate_onto, subtask.candidate))
    return spans


def _evidence(
    purpose: str, task: Task, spans: list[Span], changes: list[Change], repository: Repository
) -> list[Section]:
    checks = last_words(task).get(Gate.CHECKS) if task.team.check_command else None
    listing = [f"{each.status} {each.path} (+{each.added} -{each.removed})" for each in changes[:LISTED_FILES]]
    if changes[LISTED_FILES:]:
        listing.append(f"and {len(changes) - LISTED_FILES} more")
    # V2 never sees the author's own account, unless that is all that the task produced.
    report = task.result if purpose == Purpose.V1 or not changes else ""
    ranges = ", ".join(f"{old[:10]}..{new[:10]}" for old, new in spans)
    diff = "\n".join(repository.patch(*span, limit=DIFF_BYTES // len(spans)) for span in spans)
    return [
        Section("Take care", _warnings(changes)),
        Section("The author's report" if changes else "The result to judge", quoted(report)),
        Section(
            "Check output",
            f"The checks passed.\n{quoted(checks.text)}".strip() if checks else "The team has no check command.",
        ),
        Section(f"Files changed in {ranges}", quoted("\n".join(listing))),
        Section("The diff", quoted(diff)),
    ]


def _warnings(changes: list[Change]) -> str:
    if not changes:
        return "The change is empty: no file differs. Pass it only if the task needed none."
    tests = [each for each in changes if each.status != "added" and TEST_PATH.search(each.old_path)]
    if not tests:
        return ""
    named = quoted("\n".join(f"{each.status} {each.old_path}" for each in tests[:LISTED_FILES]))
    return f"The change deletes or edits tests. Make sure that none was weakened to get a pass:\n\n{named}"


def _screenshots(changes: list[Change], tree: Path) -> list[Path]:
    paths = dict.fromkeys(tree / each.path for each in changes if each.path.lower().endswith(IMAGE_SUFFIXES))
    plain = [path for path in paths if path.is_file() and path.resolve() == tree.resolve() / path.relative_to(tree)]
    return [path for path in plain if path.stat().st_size <= IMAGE_BYTES][:MOST_IMAGES]
