from django.db import models

from jaw_web.guarded_model import GuardedModel


class PastRun(GuardedModel):
    """What an agent's run of a destroyed team cost. Nothing else is kept of it."""

    team_name = models.CharField(max_length=64)
    employee = models.ForeignKey("employees.Employee", models.SET_NULL, null=True, blank=True, related_name="+")
    agent = models.CharField(max_length=64)
    runtime = models.CharField(max_length=32)
    model = models.CharField(max_length=200, blank=True)
    input_tokens = models.BigIntegerField()
    output_tokens = models.BigIntegerField()
    cost_usd = models.FloatField(null=True, blank=True)
    started_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"A run by {self.agent} in {self.team_name}"
