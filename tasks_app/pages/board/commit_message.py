"""The message of the commit as which a task leaves, in its pane."""

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from jaw_web.forms import ChangedMeanwhile, MultilineField, PageEditForm
from jaw_web.pages import PageRequest, with_toast
from tasks_app.actions.shipping import set_message
from tasks_app.models import Task
from tasks_app.pages.board.buttons import find_task
from tasks_app.state.transitions import reload_task
from tasks_app.workspaces.commit_messages import written_message


class MessageForm(PageEditForm):
    message = MultilineField(label=_("Commit message"), required=False)

    def __init__(self, task: Task, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={"message": written_message(task)}, auto_id=f"commit-%s-{task.pk}")
        attributes = {"class": "mono commit-message", "aria-label": _("Commit message"), "data-draft": "message"}
        self.fields["message"].widget.attrs.update(attributes)


@require_POST
def save(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    form = MessageForm(task, request.POST)
    try:
        changes = form.changes()
    except ChangedMeanwhile as refusal:
        return render(request, "task/message_form.html", {"task": task, "message_form": form, "refusal": refusal})
    if changes:
        set_message(request.caller, task, changes["message"])
    context = {"task": (task := reload_task(task)), "message_form": MessageForm(task)}
    return with_toast(render(request, "task/message_form.html", context), str(_("Saved.")))
