from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from jaw_web.guarded_model import GuardedModel


class Access(models.TextChoices):
    """From least to most."""

    READ_ONLY = "read-only", _("Read-only")
    WORKSPACE = "workspace", _("Workspace")
    FULL = "full", _("Full access")


class Profile(GuardedModel):
    """How an agent is launched. A team's member keeps a copy of its employee's."""

    runtime = models.CharField(max_length=32)
    model = models.CharField(max_length=200, default="default")
    effort = models.CharField(max_length=32, blank=True)
    specialty = models.CharField(_("role"), max_length=200, blank=True)
    instructions = models.TextField(blank=True)
    skills = models.JSONField(default=list, blank=True)
    command = models.TextField(blank=True)
    access = models.CharField(max_length=16, choices=Access, default=Access.WORKSPACE)
    writable = models.JSONField(default=list, blank=True)
    env = models.JSONField(default=list, blank=True)
    own_tools = models.BooleanField(default=False, db_default=False)
    timeout = models.PositiveIntegerField(default=3600, help_text=_("Seconds that one run may take."))
    silence = models.PositiveIntegerField(default=900, help_text=_("Seconds that a run may print nothing."))
    fallback = models.ForeignKey("employees.Employee", models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        abstract = True

    def profile_values(self) -> dict[str, Any]:
        names = (self._meta.get_field(field.name).attname for field in Profile._meta.fields)  # type: ignore[union-attr]
        return {name: getattr(self, name) for name in names}


class Employee(Profile):
    name = models.CharField(max_length=64)
    key = models.CharField(max_length=255, unique=True, editable=False)
    is_default = models.BooleanField(default=False, db_default=False, editable=False)  # the panel hired and named it
    on_any_runtime = models.BooleanField(default=False, db_default=False, editable=False)  # nobody chose its CLI
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name
