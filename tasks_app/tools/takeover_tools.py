"""The boss's tools for editing a task's files itself."""

from typing import Any

from pydantic import Field

from tasks_app.actions import takeover
from tasks_app.serializers.tasks import task_json
from tasks_app.tools.base import Agent, Rank, TaskTool


class OpenTask(TaskTool):
    """Take a task over: get the `path` of a folder with its files, to edit. Nothing runs on it until `hand_back`."""

    rank = Rank.BOSS

    def run(self, agent: Agent) -> Any:
        opened = takeover.open_task(agent.caller, self.the_task(agent))
        return {**task_json(opened.task), "path": str(opened.path), "setup": opened.setup or None}


class HandBack(TaskTool):
    """Make the edits in an opened task's folder part of it. It goes on through its gates, or with its author."""

    rank = Rank.BOSS
    finished: bool = Field(False, description="Send it to its gates, though its author had not finished.")
    drop_edits: bool = Field(False, description="Move the edits to the trash instead.")

    def run(self, agent: Agent) -> Any:
        if not self.drop_edits:
            return task_json(takeover.hand_back(agent.caller, self.the_task(agent), finished=self.finished))
        task, trash = takeover.drop_edits(agent.caller, self.the_task(agent))
        return {**task_json(task), "trash": trash}


TOOLS = (OpenTask, HandBack)
