"""The buttons of a pull request, in its task's pane and under Needs you."""

from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from jaw_web.errors import Invalid
from jaw_web.pages import PageRequest, done, whole_number
from tasks_app.actions import pull_requests
from tasks_app.models import PullRequest
from tasks_app.pages.board.buttons import find_task


@require_POST
def fix(request: PageRequest, team: str, task_id: int, pull_id: int) -> HttpResponse:
    if not (chosen := _ids(request, "chosen")):
        raise Invalid(_("Choose at least one job or comment."))
    pull_requests.hand_to_author(request.caller, _find(request, team, task_id, pull_id), chosen)
    return done(_("The author has it. The fix is pushed once it has passed the gates."))


@require_POST
def dismiss(request: PageRequest, team: str, task_id: int, pull_id: int) -> HttpResponse:
    """Only what the page showed, so that nothing which has just come in goes unseen."""
    pull_requests.dismiss(request.caller, _find(request, team, task_id, pull_id), _ids(request, "shown"))
    return done()


@require_POST
def refresh(request: PageRequest, team: str, task_id: int, pull_id: int) -> HttpResponse:
    pull_requests.refresh(request.caller, _find(request, team, task_id, pull_id))
    return done(_("The pull request is up to date."))


@require_POST
def try_server_again(request: PageRequest, server_id: int) -> HttpResponse:
    pull_requests.try_server_again(request.caller, server_id)
    return done()


@require_POST
def dismiss_server(request: PageRequest, server_id: int) -> HttpResponse:
    pull_requests.dismiss_server(request.caller, server_id)
    return done()


def _find(request: PageRequest, team: str, task_id: int, pull_id: int) -> PullRequest:
    return pull_requests.find_pull_request(request.caller, find_task(request.caller, team, task_id), pull_id)


def _ids(request: PageRequest, name: str) -> list[int]:
    return [whole_number(each) for each in request.POST.getlist(name)]
