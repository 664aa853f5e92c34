"""A team's own page: its org chart, settings and audit trail."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect

from jaw_web.errors import Invalid
from jaw_web.forms import ChangedMeanwhile
from jaw_web.names import name_key
from jaw_web.pages import PageRequest, done, whole_number, with_toast
from tasks_app.actions import members, team_lifecycle, teams
from tasks_app.models import Role, TeamState
from tasks_app.pages.org_chart import org_chart
from tasks_app.pages.team_forms import BudgetForm, MemberForm, SettingsForm
from tasks_app.state.team_queries import get_member, get_team, members_of

AUDIT_ROWS = 25


@require_GET
def team_page(request: PageRequest, team: str) -> HttpResponse:
    found = get_team(request.caller, team)
    context = {"team": found, "seats": org_chart(found), "form": SettingsForm(found)}
    return render(request, "teams/team.html", context)


@require_GET
def audit(request: PageRequest, team: str) -> HttpResponse:
    found = get_team(request.caller, team)
    before = whole_number(request.GET.get("before"))
    trail = found.audit.filter(pk__lt=before) if before else found.audit.all()
    entries = list(trail.order_by("-pk")[: AUDIT_ROWS + 1])
    older = entries[AUDIT_ROWS - 1].pk if len(entries) > AUDIT_ROWS else None
    context = {"team": found, "entries": entries[:AUDIT_ROWS], "before": before, "older": older}
    return render(request, "teams/audit.html", context)


@require_POST
def save_settings(request: PageRequest, team: str) -> HttpResponse:
    found = get_team(request.caller, team)
    form = SettingsForm(found, request.POST)
    try:
        teams.edit_team(request.caller, found, **form.changes())
    except ChangedMeanwhile as refusal:
        return render(request, "teams/settings_form.html", {"team": found, "form": form, "refusal": refusal})
    found.refresh_from_db()
    response = render(request, "teams/settings_form.html", {"team": found, "form": SettingsForm(found)})
    if found.over_budget:
        return with_toast(response, _("Saved, but the budget is already spent, so nothing new starts."), error=True)
    return with_toast(response, _("Settings saved"))


@require_POST
def raise_budget(request: PageRequest, team: str) -> HttpResponse:
    found = get_team(request.caller, team)
    budgets = {name: amount for name, amount in BudgetForm(request.POST).values().items() if name in request.POST}
    teams.edit_team(request.caller, found, **budgets)
    found.refresh_from_db()
    if found.over_budget:
        raise Invalid(_("The team has already spent that much. Give a higher amount, or none for no limit."))
    return done(_("Budget raised"))


@require_http_methods(["GET", "POST"])
def add_member(request: PageRequest, team: str) -> HttpResponse:
    found = get_team(request.caller, team)
    if request.method == "POST":
        member = members.spawn(
            request.caller, found, run_brief=False, **MemberForm(found, request.POST).spawn_options()
        )
        if found.state == TeamState.SHUT_DOWN:
            return done(_("%(name)s has joined. The team stays shut down until you resume it.") % {"name": member.name})
        return done(_("%(name)s has joined the team") % {"name": member.name})
    gate = request.GET.get("gate", "")
    role = Role.REVIEWER if gate else Role.WORKER
    taken = {member.key for member in members_of(found)}
    name = next(name for number in range(1, len(taken) + 2) if (name := f"{role}-{number}") not in taken)
    form = MemberForm(found, initial={"name": name, "seat": f"{role} {gate}".strip()})
    return render(request, "teams/add_member.html", {"team": found, "form": form})


@require_POST
def remove_member(request: PageRequest, team: str, name: str) -> HttpResponse:
    member = get_member(get_team(request.caller, team), name)
    members.remove_member(request.caller, member)
    return done(_("%(name)s has left the team") % {"name": member.name})


@require_POST
def retry_member(request: PageRequest, team: str, name: str) -> HttpResponse:
    member = get_member(get_team(request.caller, team), name)
    members.clear_trouble(request.caller, member)
    return done(_("%(name)s takes tasks again") % {"name": member.name})


@require_POST
def shut_down(request: PageRequest, team: str) -> HttpResponse:
    team_lifecycle.shut_down(request.caller, get_team(request.caller, team))
    return done(_("The team is shut down, and its work is kept"))


@require_http_methods(["GET", "POST"])
def destroy(request: PageRequest, team: str) -> HttpResponse:
    found = get_team(request.caller, team)
    if request.method == "GET":
        return render(request, "teams/destroy.html", {"team": found})
    if name_key(request.POST.get("name", "")) != found.key:
        raise Invalid(_("Type “%(name)s” to confirm.") % {"name": found.name})
    left = team_lifecycle.destroy(request.caller, found)
    if left.kept_branches or left.trash or left.open_folders:
        return render(request, "teams/destroyed.html", {"team": found, "left": left})
    messages.success(request, _("%(name)s is destroyed") % {"name": found.name})
    return HttpResponseClientRedirect("/")
