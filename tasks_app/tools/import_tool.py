"""The boss's tool for importing a backlog. It takes no path: the panel could read files that the agent cannot."""

from typing import Any

from pydantic import Field

from tasks_app.actions.task_import import import_tasks
from tasks_app.serializers.imports import planned_json
from tasks_app.tools.base import Agent, Rank, TeamTool

LISTED = 50


class ImportTasks(TeamTool):
    """Put the open items of a CSV sheet, `gh issue list --json`, Task Master or Beads file in the backlog, skipping
    those imported before. Tell the user the `notes`. For a file on disk, run `jaw team tasks import TEAM FILE`."""

    rank = Rank.BOSS
    content: str = Field(description="The file's text.")
    dry_run: bool = False

    def run(self, agent: Agent) -> Any:
        data = self.content.encode(errors="replace")
        imported = import_tasks(agent.caller, self.the_team(agent), data, dry_run=self.dry_run)
        made = [{"id": task.pk, "title": task.title, "status": task.status} for task in imported.tasks[:LISTED]]
        return {
            "format": imported.format,
            "count": len(imported.drafts),
            **({"planned": list(map(planned_json, imported.drafts[:LISTED]))} if self.dry_run else {"tasks": made}),
            "notes": [
                {"text": text, "count": len(about), "about": about[:LISTED]} for text, about in imported.notes.listed()
            ],
        }
