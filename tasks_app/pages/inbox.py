"""A team's inbox page."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from jaw_web.pages import PageRequest, done, whole_number
from tasks_app.actions import inbox as inbox_actions
from tasks_app.pages import inbox_threads
from tasks_app.pages.task_files import chosen_files
from tasks_app.state.team_queries import get_member, get_team


@require_GET
def inbox(request: PageRequest, team: str) -> HttpResponse:
    found = get_team(request.caller, team)
    member = get_member(found, name) if (name := request.GET.get("with")) else None
    before = whole_number(request.GET.get("before"))
    posts, older = inbox_threads.posts_of(inbox_threads.messages_with(found, member), before)
    context = {
        "team": found,
        "member": member,
        "threads": inbox_threads.threads_of(found),
        "posts": posts,
        "unread": [post.message.pk for post in posts if post.is_unread],
        "before": before,
        "older": older,
    }
    return render(request, "inbox/inbox.html", context)


@require_POST
def send(request: PageRequest, team: str) -> HttpResponse:
    """With no recipient it is a broadcast. The messages that it answers count as read."""
    found = get_team(request.caller, team)
    recipient, body = request.POST.get("to"), request.POST.get("text", "")
    if recipient:
        inbox_actions.send(request.caller, found, recipient, body, chosen_files(request))
        inbox_actions.mark_read(request.caller, found, _named_messages(request))
    else:
        inbox_actions.broadcast(request.caller, found, body, chosen_files(request))
    return done(_("Sent") if "confirm" in request.POST else "")


@require_POST
def mark_read(request: PageRequest, team: str) -> HttpResponse:
    inbox_actions.mark_read(request.caller, get_team(request.caller, team), _named_messages(request))
    return done()


def _named_messages(request: PageRequest) -> list[int]:
    return [whole_number(pk) for pk in request.POST.getlist("read")]
