"""The front door, the sidebar and the boss's composer."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from jaw_web.pages import PageRequest, done
from tasks_app.actions.composer import run_composer_text
from tasks_app.models import SCRATCH, AuditEntry, Task, Team
from tasks_app.pages.board.buttons import opening
from tasks_app.pages.task_files import chosen_files
from tasks_app.state.team_queries import get_team


@require_GET
def home(request: PageRequest) -> HttpResponse:
    """The board on which something last happened."""
    in_use = Team.objects.all() if Task.objects.exists() else Team.objects.exclude(key=SCRATCH)
    latest = AuditEntry.objects.order_by("-pk").values("team")[:1]
    team = in_use.filter(pk__in=latest).first() or in_use.last()
    return redirect("board", team.name) if team else redirect("welcome")


@require_GET
def sidebar(request: PageRequest) -> HttpResponse:
    return render(request, "shell/live_parts.html", {"here": request.GET.get("here", "")})


@require_POST
def boss(request: PageRequest, team: str) -> HttpResponse:
    text = " ".join(request.POST.get(name, "").strip() for name in ("text", "version"))
    answer = run_composer_text(request.caller, get_team(request.caller, team), text, chosen_files(request))
    if isinstance(answer, Task):
        return opening(answer)
    return done(answer) if isinstance(answer, str) else render(request, "board/boss_answer.html", {"rows": answer})
