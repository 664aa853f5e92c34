"""The boss's tools for schedules. A run's token is refused by the actions."""

from typing import Any

from pydantic import Field

from jaw_web.shapes import given
from tasks_app.actions import schedules
from tasks_app.serializers.schedules import schedule_json, schedules_json
from tasks_app.serializers.tasks import task_json
from tasks_app.tools.base import Agent, Rank, TeamTool


class ListSchedules(TeamTool):
    """List a team's schedules, each with its next times and its last results."""

    rank = Rank.BOSS
    read_only = True

    def run(self, agent: Agent) -> Any:
        team = self.the_team(agent)
        return {"schedules": schedules_json(team, schedules.list_schedules(agent.caller, team))}


class AddSchedule(TeamTool):
    """Have a task created at recurring times. It spends money unattended, so add one only if the user asks for it."""

    rank = Rank.BOSS
    cron: str = Field(description="Five fields: minute, hour, day, month and weekday.")
    timezone: str = Field(description="The user's, as an IANA name such as Asia/Seoul.")
    task: str
    agent: str = Field("", description="A member or an employee. Leave it out for any free worker.")

    def run(self, agent: Agent) -> Any:
        return schedule_json(schedules.add_schedule(agent.caller, self.the_team(agent), **given(self, "team")))


class ScheduleTool(TeamTool):
    rank = Rank.BOSS
    id: int = Field(description="The schedule's id.")


class EditSchedule(ScheduleTool):
    """Change, pause or resume a schedule. What you leave out stays as it is."""

    cron: str | None = None
    timezone: str | None = None
    task: str | None = None
    agent: str | None = Field(None, description="Empty for any free worker.")
    paused: bool | None = None

    def run(self, agent: Agent) -> Any:
        changes = given(self, "team", "id")
        return schedule_json(schedules.edit_schedule(agent.caller, self.the_team(agent), self.id, **changes))


class RunSchedule(ScheduleTool):
    """Start a schedule's task now. Its next time stays as it is."""

    def run(self, agent: Agent) -> Any:
        return task_json(schedules.run_schedule(agent.caller, self.the_team(agent), self.id))


class RemoveSchedule(ScheduleTool):
    """Remove a schedule. The tasks that it has started stay."""

    def run(self, agent: Agent) -> Any:
        schedules.remove_schedule(agent.caller, self.the_team(agent), self.id)
        return {"removed": self.id}


TOOLS = (ListSchedules, AddSchedule, EditSchedule, RunSchedule, RemoveSchedule)
