"""The tools that only the boss has. Merging, final approval and overrides are left to the person."""

from typing import Any, Literal

from pydantic import Field

from employees.models import Employee
from jaw_web.shapes import given, taking
from tasks_app.actions import contests
from tasks_app.actions.members import replace_member
from tasks_app.actions.search import search
from tasks_app.actions.task_bulk import change_tasks
from tasks_app.actions.task_wait import once_merged
from tasks_app.actions.teams import create_team
from tasks_app.models import Task
from tasks_app.serializers.search import hits_json
from tasks_app.serializers.teams import member_json, team_json
from tasks_app.state.team_queries import get_member, visible_teams
from tasks_app.state.team_settings import SETTINGS
from tasks_app.tools.base import Agent, Rank, TaskTool, TeamTool, Tool
from tasks_app.tools.import_tool import ImportTasks


class ListTeams(Tool):
    """List the teams, each with its repository and its state."""

    rank = Rank.BOSS
    read_only = True

    def run(self, agent: Agent) -> Any:
        return {"teams": [team_json(team, agent.caller) for team in visible_teams(agent.caller)]}


class ListEmployees(Tool):
    """List the employees that you can `dispatch` to or `spawn` from."""

    rank = Rank.BOSS
    read_only = True

    def run(self, agent: Agent) -> Any:
        agent.caller.require_owner("list the employees")
        columns = Employee.objects.values_list("name", "specialty", "runtime", "model", "access")
        return {
            "employees": [
                dict(zip(("name", "role", "runtime", "model", "access"), row, strict=True)) for row in columns
            ]
        }


@taking({name: setting for name, setting in SETTINGS.items() if not setting.left_to_the_person})
class CreateTeam(Tool):
    """Create a team: a board and an inbox around one git repository. Then `spawn` members and `create_tasks`.
    Finished work gathers on the team's own branch; the user's branch moves only when they run `jaw team merge`."""

    rank = Rank.BOSS
    name: str
    repo: str = Field("", description="The repository's full path. Leave it out for work that needs none.")

    def run(self, agent: Agent) -> Any:
        settings = given(self, "name", "repo")
        return team_json(create_team(agent.caller, self.name, repo=self.repo or None, **settings), agent.caller)


class ReplaceMember(TeamTool):
    """Put another employee, runtime or model in a member's seat, as when its CLI is missing or its model is unknown.
    It keeps its name and its tasks. A run under way starts again from its files, and tasks that it held up go on."""

    rank = Rank.BOSS
    name: str
    employee: str = Field("", description="An employee of the roster whose settings it copies.")
    runtime: str = Field("", description="The CLI that it runs on, such as claude or codex.")
    model: str = ""
    effort: str = ""

    def run(self, agent: Agent) -> Any:
        chosen = self.model_dump(exclude={"team", "name"}, exclude_defaults=True)
        return member_json(replace_member(agent.caller, get_member(self.the_team(agent), self.name), **chosen))


class Pick(TaskTool):
    """Choose among a task's competing attempts, which `get_task` sets side by side. The others end, and the task goes
    on with this one through its remaining gates. It cannot be undone."""

    rank = Rank.BOSS
    agent: str = Field(description="The member whose attempt wins.")
    reason: str = Field("", description="Why, for the receipt.")

    def run(self, agent: Agent) -> Task:
        return contests.pick(agent.caller, self.the_task(agent), self.agent, self.reason)

    async def answer(self, agent: Agent) -> Any:
        return await once_merged(lambda: self.run(agent))


class ChangeTasks(TeamTool):
    """Start, assign or cancel many tasks at once. Each task that is refused is listed with the reason, and does not
    hold up the others."""

    rank = Rank.BOSS
    action: Literal["start", "assign", "cancel"]
    ids: list[int] = []
    status: str = Field("", description="In place of `ids`: every task with this status, such as backlog.")
    agent: str | None = Field(None, description="For assign: a member's name, or empty for any free worker.")

    def run(self, agent: Agent) -> Any:
        return change_tasks(agent.caller, self.the_team(agent), **self.model_dump(exclude={"team"}))


class Search(Tool):
    """Find tasks in every team by id, text, conversation, result or changed file. Read one with `get_task`."""

    rank = Rank.BOSS
    read_only = True
    words: str

    def run(self, agent: Agent) -> Any:
        shown = ("team", "id", "title", "status", "found_in", "excerpt")
        found = search(agent.caller, self.words, patient=True)
        tasks = [{name: value for name, value in task.items() if name in shown} for task in hits_json(found.hits)]
        return {"tasks": tasks, "has_more": found.has_more}


TOOLS = (Search, ListTeams, ListEmployees, ChangeTasks, ImportTasks, CreateTeam, Pick, ReplaceMember)
