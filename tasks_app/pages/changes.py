"""The task pane's Changes and Files tabs."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from jaw_web import limits
from jaw_web.errors import Invalid
from jaw_web.names import clean_text, name_key
from jaw_web.pages import PageRequest, whole_number, with_toast
from tasks_app.actions import task_reply
from tasks_app.git import Change
from tasks_app.pages.board.buttons import find_task
from tasks_app.workspaces import diffs
from tasks_app.workspaces.diff_comments import Comment, with_quote
from tasks_app.workspaces.team_branches import repository_with

FILES_AT_ONCE = 100
UNFOLDED_FILES = 25  # a longer list is for finding one's way, so it starts folded
UNFOLDED_LINES = 800
DOWNLOAD_BYTES = 100 * limits.MB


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
    files = diffs.changes_of(task)
    comments = list(diffs.comments_on(task))
    counts = Counter(comment.path for comment in comments)
    listing = Listing(request, files)
    unfold = len(files) <= UNFOLDED_FILES
    paths = {file.path for file in files}
    context = {
        "listing": listing,
        "task": task,
        "files": [
            (file, counts[file.path], unfold and file.added + file.removed <= UNFOLDED_LINES) for file in listing.files
        ],
        "needs_index": unfold and len(files) > 1,
        "added": sum(file.added for file in files),
        "removed": sum(file.removed for file in files),
        "stray_comments": [Comment.of(comment) for comment in comments if comment.path not in paths],
        "last_comment": max((comment.pk for comment in comments), default=0),
    }
    return render(request, "workspaces/change_list.html" if listing.only else "workspaces/changes.html", context)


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
    # The page names its commits, so that one review never mixes two versions of the change.
    task.base, task.commit = request.GET.get("base", task.base), request.GET.get("commit", task.commit)
    file_diff = diffs.diff_of(task, request.GET.get("path", ""), start)
    return render(request, "workspaces/diff.html", {"task": task, "diff": file_diff})


@require_POST
def comment(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    text = clean_text(request.POST.get("text", ""), what=_("comment"), required=True)
    text = with_quote(text, request.POST.get("quote", ""))
    path, line = request.POST.get("path", ""), whole_number(request.POST.get("line"))
    if not path or line < 1:
        raise Invalid(_("A comment needs its file and line. Reload the page and try again."))
    receiver = task_reply.reply(request.caller, task, text, path=path, line=line)
    made = Comment.of(diffs.comments_on(task).latest("pk"))
    response = render(request, "workspaces/comment.html", {"task": task, "comment": made})
    sent = _("Sent to the author") if receiver.pk == task.pk else _("Sent as the follow-up task #%(id)s")
    return with_toast(response, sent % {"id": receiver.pk})


@require_GET
def files(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    listing = Listing(request, [file for file in diffs.changes_of(task) if file.status != "deleted"])
    template = "workspaces/file_list.html" if listing.only else "workspaces/files.html"
    return render(request, template, {"task": task, "listing": listing})


@require_GET
def download(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    path = diffs.change_at(task, request.GET.get("path", "")).path
    content = repository_with(task).read_file(task.commit, path, limit=DOWNLOAD_BYTES)
    name = "".join(letter if letter.isprintable() else "_" for letter in PurePosixPath(path).name)
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(content, content_type="application/octet-stream", headers=headers)
