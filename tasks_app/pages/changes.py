"""The task pane's Changes and Files tabs."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header, urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from jaw_web.errors import NotFound
from jaw_web.file_contents import file_response
from jaw_web.names import name_key
from jaw_web.pages import PageRequest, whole_number
from jaw_web.streaming import one_at_a_time
from tasks_app.git import Change
from tasks_app.models import Task
from tasks_app.pages.board.buttons import find_task
from tasks_app.workspaces import diffs
from tasks_app.workspaces.diff_comments import Comment
from tasks_app.workspaces.team_branches import repository_with
from tasks_app.workspaces.whole_change import Version, VersionGone

FILES_AT_ONCE = 100
UNFOLDED_FILES = 25  # a longer list is for finding one's way, so it starts folded
UNFOLDED_LINES = 800


class Listing:
    """The stretch of a list of files that a request's search and position ask for."""

    def __init__(self, request: PageRequest, files: Sequence[Change]) -> None:
        self.total = len(files)
        self.only = "q" in request.GET  # the tab around the list is already there
        self.search = request.GET.get("q", "").strip()
        start = max(whole_number(request.GET.get("start")), 0)
        wanted = name_key(self.search)
        found = [file for file in files if wanted in name_key(file.path)] if wanted else files
        self.files = found[start : start + FILES_AT_ONCE]
        self.next_start = start + FILES_AT_ONCE if len(found) > start + FILES_AT_ONCE else None


@require_GET
def changes(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    try:
        comparison, since = _comparison(request, task), request.GET.get("since", "")
    except VersionGone:
        if "version" in request.GET:
            raise
        comparison, since = diffs.compare(task), ""  # all is new to someone who saw what is gone
    files, since = (comparison.files, since) if comparison else ((), "")
    comments = list(diffs.comments_on(task))
    counts = Counter(comment.path for comment in comments)
    listing = Listing(request, files)
    unfold = len(files) <= UNFOLDED_FILES
    paths = {path for file in files for path in (file.path, file.old_path)}
    version = str(comparison.version) if comparison else ""
    context = {
        "listing": listing,
        "task": task,
        "version": version,
        "commit": comparison.version.commit if comparison else task.commit,
        "since": since,
        "pinned": urlencode({"version": version, "since": since}),
        "files": [
            (file, counts[file.path], unfold and file.added + file.removed <= UNFOLDED_LINES, diffs.may_be_image(file))
            for file in listing.files
        ],
        "needs_index": unfold and len(files) > 1,
        "added": sum(file.added for file in files),
        "removed": sum(file.removed for file in files),
        "stray_comments": [] if since else [Comment.of(each) for each in comments if each.path not in paths],
        "last_comment": max((comment.pk for comment in comments), default=0),
    }
    return render(request, "workspaces/change_list.html" if listing.only else "workspaces/changes.html", context)


def _comparison(request: PageRequest, task: Task) -> diffs.Comparison | None:
    version, since = (Version.parse(text) if (text := request.GET.get(name)) else None for name in ("version", "since"))
    return diffs.compare(task, version, since=since)


@require_GET
def latest_commit(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    last = whole_number(request.GET.get("last_comment"))
    newer = map(Comment.of, diffs.comments_on(task).filter(pk__gt=last))
    context = {"task": task, "shown": request.GET.get("shown", ""), "last_comment": last, "new_comments": list(newer)}
    return render(request, "workspaces/latest.html", context)


@require_GET
def diff(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    start = max(whole_number(request.GET.get("start")), 0)
    path, comparison = request.GET.get("path", ""), _comparison(request, task)
    if comparison and diffs.may_be_image(file := comparison.file_at(path)):
        sides = {side: bool(comparison.image(file, side)) for side in diffs.sides_of(file)}
        return render(request, "workspaces/images.html", {"task": task, "file": file, "sides": sides})
    return render(request, "workspaces/diff.html", {"task": task, "diff": diffs.diff_of(task, path, start, comparison)})


@require_GET
def image(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    """One side of a changed image."""
    comparison = _comparison(request, find_task(request.caller, team, task_id))
    path, side = request.GET.get("path", ""), request.GET.get("side", "")
    if not (content := comparison and comparison.image(comparison.file_at(path), side)):
        raise NotFound(_("That is not an image that can be shown."))
    return file_response(path, content)


@require_GET
def files(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    listing = Listing(request, [file for file in diffs.changes_of(task) if file.status != "deleted"])
    template = "workspaces/file_list.html" if listing.only else "workspaces/files.html"
    return render(request, template, {"task": task, "listing": listing})


@require_GET
def download(request: PageRequest, team: str, task_id: int) -> StreamingHttpResponse:
    task = find_task(request.caller, team, task_id)
    path = diffs.change_at(task, request.GET.get("path", "")).path
    size, chunks = repository_with(task).stream_file(task.commit, path)
    name = "".join(letter if letter.isprintable() else "_" for letter in PurePosixPath(path).name)
    headers = {"Content-Disposition": content_disposition_header(True, name), "Content-Length": str(size)}
    return StreamingHttpResponse(one_at_a_time(chunks), content_type="application/octet-stream", headers=headers)
