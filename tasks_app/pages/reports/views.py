"""Pages that report on the work: what needs the owner, what is running, what it costs and who does it well."""

from django.conf import settings
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_GET

from employees.models import Host
from employees.roster.queries import get_employee
from employees.runs.queries import parked_accounts
from employees.runtimes.registry import RUNTIMES
from jaw_web.pages import PageRequest, whole_number
from tasks_app.doctor import examine
from tasks_app.models import Member, Turn
from tasks_app.pages.reports.charts import daily_chart
from tasks_app.pages.reports.graph import graph_of
from tasks_app.pages.reports.needs_you import gather_needs
from tasks_app.pages.reports.track_record import LATEST, track_record
from tasks_app.pages.reports.usage import PERIODS, usage_over
from tasks_app.state.team_queries import get_team

MONITOR_TILES = 12
# Quotas are left out, since the page shows them live.
MACHINE_FINDINGS = {
    "workers": _("Workers"),
    "runs": _("Runs"),
    "confinement": _("Confinement"),
    "side doors": _("Side doors"),
    "git": "Git",
    "disk": _("Disk"),
    "notifications": _("Notifications"),
}


@require_GET
def needs_you(request: PageRequest) -> HttpResponse:
    return render(request, "reports/needs.html", {"needs": gather_needs()})


@require_GET
def monitor(request: PageRequest, team: str) -> HttpResponse:
    found = get_team(request.caller, team)
    turns = found.turns.filter(open=True).select_related("member", "task", "run", "setup")
    page = Paginator(turns, MONITOR_TILES).get_page(request.GET.get("page"))
    return render(request, "reports/monitor.html", {"team": found, "turns": page})


@require_GET
def graph(request: PageRequest, team: str) -> HttpResponse:
    found = get_team(request.caller, team)
    return render(request, "reports/graph.html", {"team": found, "graph": graph_of(found)})


@require_GET
def usage(request: PageRequest) -> HttpResponse:
    asked = whole_number(request.GET.get("days"))
    days = asked if asked in PERIODS else PERIODS[1]
    spent = usage_over(days)
    context = {
        "days": days,
        "periods": PERIODS,
        "usage": spent,
        "token_chart": daily_chart(spent.days, lambda spend: spend.tokens),
        "cost_chart": daily_chart(spent.days, lambda spend: spend.known_usd),
    }
    return render(request, "reports/usage.html", context)


@require_GET
def employee(request: PageRequest, name: str) -> HttpResponse:
    found = get_employee(name)
    context = {
        "employee": found,
        "record": track_record(found),
        "latest": LATEST,
        "turns": Turn.objects.filter(open=True, member__employee=found).select_related("team", "task", "run"),
        "seats": found.seats.filter(removed=False).select_related("team"),
    }
    return render(request, "reports/employee.html", context)


@require_GET
def runtimes(request: PageRequest) -> HttpResponse:
    return render(request, "reports/runtimes.html", {"parked": parked_accounts()})


@require_GET
def examination(request: PageRequest) -> HttpResponse:
    """Apart from its page, since it launches each installed CLI."""
    findings = examine()
    context = {
        "clis": [finding for finding in findings if finding.name in RUNTIMES],
        "machine": [(MACHINE_FINDINGS[each.name], each) for each in findings if each.name in MACHINE_FINDINGS],
    }
    return render(request, "reports/examination.html", context)


@require_GET
def workers(request: PageRequest) -> HttpResponse:
    running = dict(Turn.objects.filter(open=True).order_by().values_list("host").annotate(Count("pk")))
    seated = dict(Member.objects.filter(removed=False).order_by().values_list("host").annotate(Count("pk")))
    hosts = [(host, running.get(host.name, 0), seated.get(host.name, 0)) for host in Host.objects.order_by("name")]
    return render(request, "reports/workers.html", {"hosts": hosts, "cluster": settings.JAW_CLUSTER})
