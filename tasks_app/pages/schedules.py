"""A team's Schedules tab, and the dialog in which one is written."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone as clock
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from employees.models import Employee
from jaw_web import limits
from jaw_web.errors import Refused
from jaw_web.forms import CODE, ChangedMeanwhile, MultilineField, PageEditForm
from jaw_web.pages import PageRequest, done
from tasks_app.actions import schedules
from tasks_app.models import Schedule, Team
from tasks_app.serializers.schedules import TIMES_SHOWN, coming_times, warnings_of
from tasks_app.state.authors import possible_authors
from tasks_app.state.cron import clean_cron, clean_zone, next_times, zone_names
from tasks_app.state.cron_words import rhythm_in_words, time_in_words
from tasks_app.state.schedules import standing_obstacle, title_of
from tasks_app.state.team_queries import get_team, members_of

EXAMPLES = ("0 9 * * 1-5", "0 3 * * *", "0 9 * * 1", "0 * * * *")


class ScheduleForm(PageEditForm):
    task = MultilineField(label=gettext_lazy("Task"))
    agent = forms.CharField(label=gettext_lazy("Agent"), required=False)
    cron = forms.CharField(
        label=gettext_lazy("Cron expression"),
        help_text=gettext_lazy("Minute, hour, day, month and weekday"),
        widget=forms.TextInput(CODE),
    )
    timezone = forms.CharField(label=gettext_lazy("Time zone"), widget=forms.TextInput({"list": "time-zones"}))

    def __init__(self, request: PageRequest, team: Team, initial: dict[str, Any]) -> None:
        super().__init__(request.POST if request.method == "POST" else None, initial=initial, auto_id="schedule-%s")
        self.fields["task"].widget.attrs.update(autofocus=True, placeholder=_("What to do each time"))
        members = members_of(team)
        seated = {member.key for member in members}
        names = [
            *(member.name for member in possible_authors(members) if not member.follows_employee),
            *(member.employee.name for member in members if member.follows_employee and member.employee),
            *Employee.objects.exclude(key__in=seated).values_list("name", flat=True),
            self["agent"].value(),
        ]
        choices = [("", _("Any free worker")), *((name, name) for name in dict.fromkeys(names) if name)]
        self.fields["agent"].widget = forms.Select(choices=choices)


@require_GET
def page(request: PageRequest, team: str) -> HttpResponse:
    found = get_team(request.caller, team)
    listed = schedules.list_schedules(request.caller, found)
    cards = [_card(each, warning) for each, warning in zip(listed, warnings_of(found, listed), strict=True)]
    context = {"team": found, "cards": cards, "has_room": len(cards) < limits.SCHEDULES}
    return render(request, "schedules/list.html" if request.htmx else "schedules/page.html", context)


@require_GET
def preview(request: PageRequest, team: str) -> HttpResponse:
    context = _preview(request.GET.get("cron", ""), request.GET.get("timezone", ""))
    return render(request, "schedules/preview.html", context)


@require_http_methods(["GET", "POST"])
def add(request: PageRequest, team: str) -> HttpResponse:
    found = get_team(request.caller, team)
    form = ScheduleForm(request, found, {"cron": EXAMPLES[0], "timezone": request.GET.get("timezone", "")})
    if request.method == "GET":
        return _dialog(request, found, form)
    schedules.add_schedule(request.caller, found, **form.values())
    return done(_("Schedule added"))


@require_http_methods(["GET", "POST"])
def edit(request: PageRequest, team: str, schedule_id: int) -> HttpResponse:
    found = get_team(request.caller, team)
    schedule = schedules.find_schedule(request.caller, found, schedule_id)
    stored = {"task": schedule.text, "agent": schedule.agent, "cron": schedule.cron, "timezone": schedule.timezone}
    form = ScheduleForm(request, found, stored)
    if request.method == "GET":
        return _dialog(request, found, form, schedule=schedule)
    try:
        schedules.edit_schedule(request.caller, found, schedule_id, **form.changes())
    except ChangedMeanwhile as refusal:
        return _dialog(request, found, form, schedule=schedule, refusal=refusal)
    return done()


@require_POST
def set_paused(request: PageRequest, team: str, schedule_id: int, paused: bool) -> HttpResponse:
    schedules.edit_schedule(request.caller, get_team(request.caller, team), schedule_id, paused=paused)
    return done()


@require_POST
def run(request: PageRequest, team: str, schedule_id: int) -> HttpResponse:
    task = schedules.run_schedule(request.caller, get_team(request.caller, team), schedule_id)
    return done(_("Created #%(id)s.") % {"id": task.pk})


@require_POST
def remove(request: PageRequest, team: str, schedule_id: int) -> HttpResponse:
    schedules.remove_schedule(request.caller, get_team(request.caller, team), schedule_id)
    return done(_("Schedule removed"))


def _card(schedule: Schedule, warning: str) -> dict[str, Any]:
    zone, results = schedule.timezone, schedule.results  # type: ignore[attr-defined]
    is_open = any(each.task and not each.task.is_finished for each in results)
    return {
        "schedule": schedule,
        "title": title_of(schedule),
        "rhythm": rhythm_in_words(schedule.cron),
        "times": _worded(coming_times(schedule), zone),
        "warning": warning,
        "can_run": not (is_open or standing_obstacle(schedule)),
        "results": [(each, time_in_words(each.due_at or each.at, zone)) for each in results],
    }


def _dialog(request: PageRequest, team: Team, form: ScheduleForm, **more: Any) -> HttpResponse:
    context = {
        "team": team,
        "form": form,
        "zones": zone_names().values(),
        "examples": [(cron, rhythm_in_words(cron)) for cron in EXAMPLES],
        **_preview(form["cron"].value() or "", form["timezone"].value() or ""),
    }
    return render(request, "schedules/form.html", context | more)


def _preview(cron: str, zone: str) -> dict[str, Any]:
    try:
        cron, zone = clean_cron(cron), clean_zone(zone)
    except Refused as refusal:
        return {"mistake": refusal}
    return {"rhythm": rhythm_in_words(cron), "times": _worded(next_times(cron, zone, clock.now(), TIMES_SHOWN), zone)}


def _worded(times: Iterable[datetime], zone: str) -> list[tuple[datetime, str]]:
    return [(moment, time_in_words(moment, zone)) for moment in times]
