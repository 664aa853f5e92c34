from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from employees.admin import PROFILE_FIELDS
from jaw_web.access.caller import Caller
from jaw_web.admin import ActionAdmin, ActionForm, RecordAdmin, for_each
from jaw_web.fields import by_section, with_controls
from tasks_app.actions import team_lifecycle
from tasks_app.actions.members import remove_member
from tasks_app.actions.teams import edit_team
from tasks_app.models import Member, Team
from tasks_app.state.team_settings import SECTIONS, SETTINGS

FACTS = ("name", "state", "repo", "template", "spent_tokens", "spent_usd")


@with_controls(SETTINGS)
class TeamForm(ActionForm):
    pass


@admin.register(Team)
class TeamAdmin(ActionAdmin):
    form = TeamForm
    readonly_fields = FACTS
    list_display = ("name", "state", "repo", "target", "spent_tokens", "created_at")
    list_filter = ("state",)
    search_fields = ("name", "description", "repo")
    actions = (
        for_each("pause", _("Pause"), team_lifecycle.pause),
        for_each("resume", _("Resume"), team_lifecycle.resume),
        for_each("shut_down", _("Shut down"), team_lifecycle.shut_down),
    )

    def get_fieldsets(self, request: HttpRequest, obj: Team | None = None) -> Any:
        sections = [(SECTIONS[section], {"fields": names}) for section, names in by_section(SETTINGS).items()]
        return [(None, {"fields": FACTS}), *sections]

    def perform(self, caller: Caller, obj: Team, form: ActionForm) -> Team:
        return edit_team(caller, obj, **form.changes())


@admin.register(Member)
class MemberAdmin(RecordAdmin):
    fields = ("team", "name", "role", "gate", "reports_to", "employee", "brief", "trouble", "removed", *PROFILE_FIELDS)
    list_display = ("name", "team", "role", "runtime", "model", "backend", "host", "removed")
    list_filter = ("team", "role", "runtime", "removed")
    list_select_related = ("team",)
    search_fields = ("name", "team__name")
    actions = (for_each("remove", _("Remove from the team"), remove_member),)
