"""What the user sends to a task's author: a reply, comments on lines, or both as one review."""

from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from jaw_web.errors import Invalid
from jaw_web.names import clean_text
from jaw_web.pages import PageRequest, done
from tasks_app.actions.task_reply import Remark, send_remarks
from tasks_app.pages.board.buttons import find_task, opening
from tasks_app.pages.task_files import chosen_files
from tasks_app.workspaces.diff_comments import with_quote


class LineComment(BaseModel):
    """As static/js/remarks.js keeps it."""

    text: str
    path: str = Field(min_length=1)
    line: int = Field(ge=1, lt=2**31)
    quote: str = ""
    above: list[str] = []

    def as_remark(self) -> Remark:
        text = clean_text(self.text, what=_("comment"), required=True)
        return Remark(with_quote(text, self.quote, self.above), self.path, self.line)


LINE_COMMENTS = TypeAdapter(list[LineComment])


@require_POST
def reply(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    try:
        comments = LINE_COMMENTS.validate_json(request.POST.get("comments") or "[]")
    except ValidationError:
        raise Invalid(_("A comment needs its file and line. Reload the page and try again.")) from None
    text = request.POST.get("text", "")
    overall = [Remark(text)] if text.strip() else []
    remarks = [*overall, *(comment.as_remark() for comment in comments)]
    receiver = send_remarks(request.caller, task, remarks, chosen_files(request))
    if receiver.pk != task.pk:
        return opening(receiver, _("Sent as the follow-up task #%(id)s") % {"id": receiver.pk})
    return done(_("Sent to the author") if comments else "")
