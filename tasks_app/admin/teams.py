from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from employees.admin import PROFILE_FIELDS
from jaw_web.access.caller import Caller
from jaw_web.admin import ActionAdmin, ActionForm, LinesField, RecordAdmin, for_each
from tasks_app.actions import team_lifecycle
from tasks_app.actions.members import remove_member
from tasks_app.actions.teams import edit_team
from tasks_app.models import Member, Team

FACTS = ("name", "state", "repo", "template", "spent_tokens", "spent_usd")


class TeamForm(ActionForm):
    copy = LinesField(required=False, help_text=_("One a line."))
    env = LinesField(required=False, help_text=_("One a line."))
    readable = LinesField(required=False, help_text=_("One a line."))
    writable = LinesField(required=False, help_text=_("One a line."))


@admin.register(Team)
class TeamAdmin(ActionAdmin):
    form = TeamForm
    fieldsets = (
        (None, {"fields": (*FACTS, "description", "remote", "target")}),
        (_("Gates"), {"fields": ("check_command", "parallel_checks", "plan_gate", "v1", "v2", "approval")}),
        (_("Workspace"), {"fields": ("auto_merge", "setup", "copy", "env", "readable", "writable")}),
        (
            _("Limits"),
            {"fields": ("check_timeout", "max_rounds", "max_depth", "max_members", "budget_tokens", "budget_usd")},
        ),
    )
    readonly_fields = FACTS
    list_display = ("name", "state", "repo", "target", "spent_tokens", "created_at")
    list_filter = ("state",)
    search_fields = ("name", "description", "repo")
    actions = (
        for_each("pause", _("Pause"), team_lifecycle.pause),
        for_each("resume", _("Resume"), team_lifecycle.resume),
        for_each("shut_down", _("Shut down"), team_lifecycle.shut_down),
    )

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
