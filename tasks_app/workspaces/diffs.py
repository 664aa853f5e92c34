"""A task's change as a reviewer sees it: its files, their diffs, and the comments on their lines."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from jaw_web import limits
from jaw_web.errors import NotFound
from tasks_app.git import Change, Repository, Unreachable
from tasks_app.models import Note, NoteKind, Status, Task
from tasks_app.workspaces.diff_comments import Comment, place
from tasks_app.workspaces.diff_rows import Row, page_of, rows_of
from tasks_app.workspaces.paths import artifacts_folder
from tasks_app.workspaces.team_branches import repository_with
from tasks_app.workspaces.whole_change import whole_base

PATCH_BYTES = 8 * limits.MB


@dataclass(frozen=True)
class FileDiff:
    file: Change
    rows: list[tuple[Row, list[Comment]]]
    next_start: int | None
    elsewhere: list[Comment]  # comments on lines that the diff no longer shows
    cut: bool


def span_of(task: Task) -> tuple[str, str] | None:
    """The two sides of the task's whole change. None before it has any files."""
    if not (task.base and task.commit):
        return None
    if not (task.has_change or task.landings.exists()):
        return None
    return whole_base(repository_with(task), task), task.commit


def changes_of(task: Task) -> tuple[Change, ...]:
    span = span_of(task)
    return _changes(repository_with(task).path, *span) if span else ()


@lru_cache(maxsize=8)
def _changes(repository: Path, base: str, commit: str) -> tuple[Change, ...]:
    """Commits never change, and each file that is opened asks again."""
    return tuple(Repository(repository).changes(base, commit))


def changed_paths(task: Task) -> list[str]:
    """Empty while the change cannot be fetched, so that the task itself can still be read, and says why."""
    try:
        return [file.path for file in changes_of(task)]
    except Unreachable:
        return []


def artifacts_of(task: Task) -> Path:
    """A scratch task's files. In a cluster they were written on another host, so this one makes its own copy."""
    folder = artifacts_folder(task)
    if task.team.is_shared and task.status == Status.DONE:
        export_artifacts(repository_with(task), task)
    return folder


def export_artifacts(repository: Repository, task: Task) -> None:
    """After a reply, the files that the task has since deleted go too."""
    folder = artifacts_folder(task)
    stamp = folder.with_suffix(".commit")
    exported = stamp.read_text() if stamp.exists() and folder.exists() else ""
    if exported == task.commit:
        return
    for change in repository.changes(exported, task.commit) if exported else ():
        if change.status in ("deleted", "renamed"):
            (folder / change.old_path).unlink(missing_ok=True)
    repository.export(task.commit, folder)
    stamp.write_text(task.commit)


def change_at(task: Task, path: str) -> Change:
    for file in changes_of(task):
        if file.path == path:
            return file
    raise NotFound(_("This task does not change “%(path)s”. Reload the page.") % {"path": path[:200]})


def comments_on(task: Task) -> QuerySet[Note]:
    """Those on a merged task are kept by the follow-up that each one started."""
    tasks = Task.objects.filter(Q(pk=task.pk) | Q(follows=task))
    return Note.objects.filter(task__in=tasks, kind=NoteKind.COMMENT)


def diff_of(task: Task, path: str, start: int = 0) -> FileDiff:
    file = change_at(task, path)
    repository = repository_with(task)
    patch = repository.patch(
        whole_base(repository, task), task.commit, paths=[file.old_path, file.path], limit=PATCH_BYTES
    )
    page = page_of(patch, path, start)
    comments = defaultdict(list)
    for comment in place(comments_on(task).filter(path=path), rows_of(patch)):
        comments[comment.row].append(comment)
    rows = [(row, comments[index]) for index, row in enumerate(page.rows, start)]
    elsewhere = [] if start else comments[None]
    return FileDiff(file, rows, page.next_start, elsewhere, cut=not page.next_start and patch.endswith(" bytes.]\n"))
