"""What a verifier is handed. Everything that the author wrote is quoted, so that it reads as material."""

import re
from contextlib import suppress
from pathlib import Path

from employees.models import Run
from employees.prompts.assembly import Section
from jaw_web import limits
from jaw_web.phrase import Phrase
from tasks_app.engine.gate_results import output_of
from tasks_app.engine.pick_prompt import attempt_sections
from tasks_app.engine.prompt_texts import text
from tasks_app.engine.prompts import brief
from tasks_app.engine.task_story import (
    PLAN_CHARACTERS,
    asked_later,
    clipped,
    findings_on,
    latest,
    linked_tasks,
    paragraphs,
    quoted,
    task_text,
    told_to_subtasks,
)
from tasks_app.git import Change, GitError, Repository
from tasks_app.models import Gate, Landing, Member, Outcome, Purpose, Task
from tasks_app.state.gate_passes import GATE_OF_STAGE, last_words
from tasks_app.state.task_queries import subtasks_below
from tasks_app.workspaces.whole_change import whole_base

DIFF_BYTES = 200 * limits.KB
NEW_DIFF_BYTES = 50 * limits.KB
LISTED_FILES = 300
MOST_IMAGES = 8
IMAGE_BYTES = 5 * limits.MB
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif")
TEST_PATH = re.compile(
    r"(^|/)(tests?|specs?|__tests__|e2e)/|(^|/)(test_|conftest\.|tests?\.)[^/]*$|[._-](tests?|spec)\.\w+$|Tests?\.\w+$"
)

Span = tuple[str, str]  # from one commit or tree to another


def verifier_prompt(
    purpose: str, task: Task, judge: Member, repository: Repository, tree: Path, unclear: Run | None = None
) -> tuple[list[Section], list[Path]]:
    """The prompt's sections, and the screenshots that the change holds. `unclear` is its run that gave no verdict."""
    sections = [
        brief(judge),
        Section(Phrase("Your job"), text(purpose)),
        linked_tasks(task, with_results=purpose != Purpose.V2),
        Section(Phrase("Task #%(name)s", name=task.pk), quoted(task_text(task))),
        Section(Phrase("Definition of done"), quoted(task.dod)),
        Section(Phrase("The approved plan"), quoted(task.plan) if task.plan_approved else ""),
        Section(Phrase("Asked for later"), quoted(asked_later(task))),
        told_to_subtasks(task),
    ]
    images: list[Path] = []
    if purpose == Purpose.AUDIT:
        sections += [_plan_sent_back(task), _findings(task, Gate.PLAN), Section(Phrase("The plan"), quoted(task.plan))]
    elif purpose == Purpose.PICK:
        sections += attempt_sections(task, DIFF_BYTES)
    else:
        below = _landed_below(task)
        spans = [*below, *[(whole_base(repository, task), task.commit)] * (task.has_change or task.landings.exists())]
        changes = [change for span in spans for change in repository.changes(*span)]
        images = _screenshots(changes, tree)
        sections.append(_findings(task, Gate.V1, Gate.V2, Gate.APPROVAL))
        sections += [*_evidence(purpose, task, spans, changes, repository), *_news(purpose, task, below, repository)]
        sections.append(
            Section(Phrase("Screenshots"), quoted("\n".join(str(each.relative_to(tree)) for each in images)))
        )
    sections += second_ask(output_of(unclear), purpose) if unclear else [_how_to_end(purpose)]
    return [section for section in sections if section.text], images


def second_ask(answer: str = "", purpose: str = Purpose.V1) -> list[Section]:
    """A resumed session has its answer already."""
    return [Section(Phrase("Your answer"), paragraphs(quoted(answer), text("verdict-again"))), _how_to_end(purpose)]


def _how_to_end(purpose: str) -> Section:
    return Section(Phrase("How to end"), text("pick-ending" if purpose == Purpose.PICK else "verdict"))


def _landed_below(task: Task) -> list[Span]:
    """Subtasks at any depth land on the root's branch, so a task in between has their work in its base."""
    below = subtasks_below(task) if task.parent_id else []
    return list(Landing.objects.filter(task__in=below).values_list("onto", "commit"))


def _findings(task: Task, *gates: Gate) -> Section:
    found = [f"{each.get_gate_display()}, by {each.by}:\n{each.text}" for each in findings_on(task, *gates)]
    return Section(Phrase("Earlier findings"), paragraphs(quoted(latest(found)), text("findings")) if found else "")


def _plan_sent_back(task: Task) -> Section:
    returned = findings_on(task, Gate.PLAN).last()
    earlier = returned and task.turns.filter(purpose=Purpose.PLAN, started_at__lt=returned.created_at).last()
    plan = earlier.run.answer if earlier and earlier.run else ""
    return Section(Phrase("The plan that was sent back"), quoted(clipped(plan, PLAN_CHARACTERS)))


def _news(purpose: str, task: Task, below: list[Span], repository: Repository) -> list[Section]:
    verdict = task.gates.filter(gate=GATE_OF_STAGE[purpose]).exclude(outcome=Outcome.ERROR).exclude(commit="").last()
    if verdict:
        with suppress(GitError):  # a commit that is on no branch any more may have been pruned
            spans = [span for span in below if not repository.is_ancestor(span[1], verdict.commit)]
            spans += [(_caught_up(verdict.commit, task, repository), task.commit)]
            diff = _diff(spans, NEW_DIFF_BYTES, repository)
            title = (
                Phrase("What has changed since this gate passed it")
                if verdict.outcome == Outcome.PASS
                else Phrase("What has changed since this gate failed it")
            )
            return [Section(title, quoted(diff) or "No file has changed.")]
    return []


def _caught_up(judged: str, task: Task, repository: Repository) -> str:
    """The judged commit with all that has landed since, so that others' work does not read as this author's."""
    landing = task.landings.last()
    if landing and landing.head == judged:
        return task.base
    return repository.merge(judged, task.base).tree


def _diff(spans: list[Span], limit: int, repository: Repository) -> str:
    return "".join(repository.patch(*span, limit=limit // len(spans)) for span in spans)


def _evidence(
    purpose: str, task: Task, spans: list[Span], changes: list[Change], repository: Repository
) -> list[Section]:
    checks = last_words(task).get(Gate.CHECKS) if task.team.check_command else None
    listing = [f"{each.status} {each.path} (+{each.added} -{each.removed})" for each in changes[:LISTED_FILES]]
    if changes[LISTED_FILES:]:
        listing.append(f"and {len(changes) - LISTED_FILES} more")
    # V2 never sees the author's own account, unless that is all that the task produced.
    report = task.result if purpose == Purpose.V1 or not changes else ""
    ranges = ", ".join(f"`git diff {old[:10]} {new[:10]}`" for old, new in spans)
    return [
        Section(Phrase("Take care"), _warnings(changes)),
        Section(Phrase("The author's report") if changes else Phrase("The result to judge"), quoted(report)),
        Section(
            Phrase("Check output"),
            f"The checks passed.\n{quoted(checks.text)}".strip() if checks else "The team has no check command.",
        ),
        Section(Phrase("Files changed, as in %(name)s", name=ranges), quoted("\n".join(listing))),
        Section(Phrase("The whole diff"), quoted(_diff(spans, DIFF_BYTES, repository))),
    ]


def _warnings(changes: list[Change]) -> str:
    if not changes:
        return "The change is empty: no file differs. Pass it only if the task needed none."
    tests = [each for each in changes if each.removed and TEST_PATH.search(each.old_path)]
    if not tests:
        return ""
    named = quoted("\n".join(f"{each.status} {each.old_path}" for each in tests[:LISTED_FILES]))
    return f"The change removes lines from tests. Make sure that none was weakened to get a pass:\n\n{named}"


def _screenshots(changes: list[Change], tree: Path) -> list[Path]:
    paths = dict.fromkeys(tree / each.path for each in changes if each.path.lower().endswith(IMAGE_SUFFIXES))
    plain = [path for path in paths if path.is_file() and path.resolve() == tree.resolve() / path.relative_to(tree)]
    return [path for path in plain if path.stat().st_size <= IMAGE_BYTES][:MOST_IMAGES]
