"""The boss's tool for previews."""

from typing import Any

from asgiref.sync import sync_to_async
from pydantic import Field

from tasks_app.actions import previews
from tasks_app.actions.contests import addressed_part
from tasks_app.models import Task
from tasks_app.serializers.previews import preview_json
from tasks_app.tools.base import LONGEST_WAIT_SECONDS, Agent, Rank, TaskTool


class Preview(TaskTool):
    """Serve a task's commit with the team's preview command, and get a `url` to give the user. If `state` is still
    starting, call it again. If it is failed, `output` says why."""

    rank = Rank.BOSS
    agent: str = Field("", description="Of competing attempts, the member whose attempt is meant.")
    stop: bool = Field(False, description="Stop it instead.")

    def run(self, agent: Agent) -> Task:
        task = addressed_part(agent.caller, self.the_task(agent), self.agent)
        return (previews.stop if self.stop else previews.start)(agent.caller, task)

    async def answer(self, agent: Agent) -> Any:
        task = await sync_to_async(self.run)(agent)
        await previews.await_answer(task, LONGEST_WAIT_SECONDS)
        return preview_json(task.pk)


TOOLS = (Preview,)
