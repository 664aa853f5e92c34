"""A task's change as a reviewer sees it: its files, their diffs, and the comments on their lines."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from jaw_web import limits
from jaw_web.errors import NotFound
from jaw_web.file_contents import RASTER_SUFFIXES, image_type
from tasks_app.git import Change, FileTooLarge, Repository, Unreachable
from tasks_app.models import Note, NoteKind, Status, Task
from tasks_app.workspaces.diff_comments import Comment, as_in_the_whole, place
from tasks_app.workspaces.diff_rows import Row, page_of, rows_of
from tasks_app.workspaces.paths import artifacts_folder
from tasks_app.workspaces.team_branches import repository_with
from tasks_app.workspaces.whole_change import Version, base_since, whole_base

PATCH_BYTES = 8 * limits.MB


@dataclass(frozen=True)
class FileDiff:
    file: Change
    rows: list[tuple[Row, list[Comment]]]
    next_start: int | None
    elsewhere: list[Comment]  # comments on lines that the diff no longer shows
    cut: bool


@dataclass(frozen=True)
class Comparison:
    """One version of a task's change: all of it, or what is new in it."""

    repository: Repository
    version: Version
    whole_base: str
    base: str

    @property
    def files(self) -> tuple[Change, ...]:
        return _changes(self.repository.path, self.base, self.version.commit)

    def patch(self, file: Change) -> str:
        return self.repository.patch(
            self.base, self.version.commit, paths=[file.old_path, file.path], limit=PATCH_BYTES
        )

    def file_at(self, path: str) -> Change:
        return _file_at(self.files, path)

    def image(self, file: Change, side: str) -> bytes:
        """The file `before` or `after` the change. Empty unless it is a raster image of a size that can be shown."""
        if side not in sides_of(file):
            return b""
        commit, path = (self.base, file.old_path) if side == "before" else (self.version.commit, file.path)
        try:
            content = self.repository.read_file(commit, path, limit=limits.FILE_BYTES)
        except FileTooLarge:
            return b""
        return content if image_type(content) else b""

    @property
    def whole(self) -> "Comparison":
        return replace(self, base=self.whole_base)


def may_be_image(file: Change) -> bool:
    """By its name, which spares reading every binary file of a change. `Comparison.image` judges the content."""
    return file.binary and file.path.lower().endswith(RASTER_SUFFIXES)


def sides_of(file: Change) -> tuple[str, ...]:
    return {"added": ("after",), "deleted": ("before",)}.get(file.status, ("before", "after"))


def compare(task: Task, version: Version | None = None, *, since: Version | None = None) -> Comparison | None:
    """Of the task as it stands, unless a version is named. None before it has any files."""
    version = version or Version.of(task)
    if not (version.base and version.commit) or (version.base == version.commit and not version.last_landing):
        return None
    repository = repository_with(task)
    base = whole_base(repository, task, version)
    return Comparison(repository, version, base, base_since(repository, task, since, base) if since else base)


def span_of(task: Task) -> tuple[str, str] | None:
    """The two sides of the task's whole change. None before it has any files."""
    comparison = compare(task)
    return (comparison.base, task.commit) if comparison else None


def changes_of(task: Task) -> tuple[Change, ...]:
    comparison = compare(task)
    return comparison.files if comparison else ()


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
    return _file_at(changes_of(task), path)


def _file_at(files: Iterable[Change], path: str) -> Change:
    for file in files:
        if file.path == path:
            return file
    raise NotFound(_("This task does not change “%(path)s”. Reload the page.") % {"path": path[:200]})


def comments_on(task: Task) -> QuerySet[Note]:
    """Those on a merged task are kept by the follow-up that each one started."""
    tasks = Task.objects.filter(Q(pk=task.pk) | Q(follows=task))
    return Note.objects.filter(task__in=tasks, kind=NoteKind.COMMENT)


def diff_of(task: Task, path: str, start: int = 0, comparison: Comparison | None = None) -> FileDiff:
    comparison = comparison or compare(task)
    file = _file_at(comparison.files if comparison else (), path)
    assert comparison
    patch = comparison.patch(file)
    page = page_of(patch, path, start)
    notes = list(comments_on(task).filter(path__in=(path, file.old_path)))
    placed = place(notes, rows_of(patch))
    if notes and comparison.base != comparison.whole_base:
        placed = as_in_the_whole(placed, list(rows_of(patch)), list(rows_of(comparison.whole.patch(file))))
    comments = defaultdict(list)
    for comment in placed:
        comments[comment.row].append(comment)
    rows = [(row, comments[index]) for index, row in enumerate(page.rows, start)]
    elsewhere = [] if start else comments[None]
    return FileDiff(file, rows, page.next_start, elsewhere, cut=not page.next_start and patch.endswith(" bytes.]\n"))
