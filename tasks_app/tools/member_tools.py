"""The tools that every member has."""

from typing import Any

from pydantic import Field

from jaw_web.names import one_of
from tasks_app.actions import access_requests, inbox, task_claim
from tasks_app.actions.task_wait import once_merged
from tasks_app.models import Status, Task
from tasks_app.serializers.messages import messages_json
from tasks_app.serializers.tasks import task_detail_json, task_json
from tasks_app.serializers.teams import members_json
from tasks_app.state.task_queries import with_member
from tasks_app.state.team_queries import get_member, members_of
from tasks_app.tools.base import Agent, TaskTool, TeamTool
from tasks_app.tools.replies import summaries

EVERYONE = "*"
FOR_WHOM = "Only for the boss: the member to act as."


class ListTasks(TeamTool):
    """List the team's tasks in short, the newest 100 at most. One that is not moving has a `reason` and a `detail`.
    To follow work in progress use `wait`, if you have it, and do not call this in a loop."""

    read_only = True
    status: str = Field("", description=f"Only this status: {', '.join(Status.values)}.")
    agent: str = Field("", description="Only this member's.")

    def run(self, agent: Agent) -> Any:
        team = self.the_team(agent)
        tasks = team.tasks.cards()
        if self.status:
            tasks = tasks.filter(status=one_of(self.status, Status.values, what="status"))
        if self.agent:
            tasks = with_member(tasks, get_member(team, self.agent))
        return summaries(team, tasks)


class GetTask(TaskTool):
    """Read one task in full: description, definition of done, plan, result, notes and each gate's findings."""

    read_only = True

    def run(self, agent: Agent) -> Any:
        task = task_detail_json(self.the_task(agent), with_attempts=agent.caller.is_owner)
        return {name: value for name, value in task.items() if name != "receipt"}  # that would only repeat the gates


class Claim(TaskTool):
    """Take a pending task so that nobody else does. You need not claim the task that your prompt gave you."""

    agent: str = Field("", description=FOR_WHOM)

    def run(self, agent: Agent) -> Any:
        return task_json(task_claim.claim(agent.caller, self.the_task(agent), self.agent or None))


class Complete(TaskTool):
    """Hand in the task that you hold, as a last line `TASK_DONE: ...` would. Call it once the files are final, then
    end your run: the checks and reviews start after that, and any findings come back to you."""

    result: str = Field(description="The whole task's result, and how you checked it. It replaces any earlier one.")
    commit: str = Field("", description="Only if the work is not in your worktree: the commit that holds it.")
    agent: str = Field("", description=FOR_WHOM)

    def run(self, agent: Agent) -> Task:
        task = self.the_task(agent)
        return task_claim.complete(
            agent.caller, task, agent=self.agent or None, result=self.result, commit=self.commit or None
        )

    async def answer(self, agent: Agent) -> Any:
        return await once_merged(lambda: self.run(agent))


class SendMessage(TeamTool):
    """Tell a teammate something that changes their work. A direct message starts an idle member, which costs a run,
    so send no thanks or progress reports. It does not wait for an answer: if you cannot go on without one, end
    your run with `TASK_BLOCKED: question`."""

    to: str = Field(description=f"A member's name, `user` for the owner, or `{EVERYONE}` for all (wakes nobody).")
    body: str

    def run(self, agent: Agent) -> Any:
        team = self.the_team(agent)
        if self.to.strip() == EVERYONE:
            sent = inbox.broadcast(agent.caller, team, self.body)
        else:
            sent = [inbox.send(agent.caller, team, self.to, self.body)]
        return {"sent_to": [message.recipient for message in sent]}


class ReadInbox(TeamTool):
    """Take your unread messages. A member seldom needs to: they come with its prompt and other tools' replies."""

    agent: str = Field("", description=FOR_WHOM)

    def run(self, agent: Agent) -> Any:
        messages = inbox.receive(agent.caller, self.the_team(agent), self.agent or None)
        return {"messages": messages_json(messages)}


class ListMembers(TeamTool):
    """List the team's members with their roles, their models and whom each reports to."""

    read_only = True

    def run(self, agent: Agent) -> Any:
        members = members_json(members_of(self.the_team(agent)), agent.caller)
        return {
            "members": [{key: value for key, value in each.items() if value and key != "brief"} for each in members]
        }


class RequestAccess(TeamTool):
    """Ask the owner for a path, Unix socket or variable that your sandbox hides or denies, if the task needs it.
    Then end your run with `TASK_BLOCKED: waiting for access`. You are resumed with the answer."""

    kind: str = Field(description="read, write, socket or variable.")
    target: str = Field(description="A whole path, or a variable's name.")
    reason: str

    def run(self, agent: Agent) -> Any:
        asked = access_requests.request_access(agent.caller, self.the_team(agent), self.kind, self.target, self.reason)
        return {"asked_for": str(asked)}


TOOLS = (ListTasks, GetTask, Claim, Complete, SendMessage, ReadInbox, ListMembers, RequestAccess)
