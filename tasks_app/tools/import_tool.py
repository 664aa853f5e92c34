"""The boss's tool for importing a backlog. It takes no path: the panel could read files that the agent cannot."""

from typing import Any

from pydantic import Field

from jaw_web.errors import Invalid
from tasks_app.actions.github_import import import_from_github
from tasks_app.actions.task_import import import_tasks
from tasks_app.serializers.imports import planned_json
from tasks_app.tools.base import Agent, Rank, TeamTool

LISTED = 50


class ImportTasks(TeamTool):
    """Put the open items of a CSV sheet, `gh issue list --json`, Task Master or Beads file in the backlog, skipping
    those imported before. Tell the user the `notes`. For a file on disk, run `jaw team tasks import TEAM FILE`."""

    rank = Rank.BOSS
    content: str = Field("", description="The file's text.")
    github: bool = Field(False, description="In place of `content`: read the open issues of the team's repository.")
    labels: list[str] = Field([], description="With `github`: only issues that have all of these.")
    dry_run: bool = False

    def run(self, agent: Agent) -> Any:
        if self.github == bool(self.content) or (self.labels and not self.github):
            raise Invalid("Give either `content`, or `github` with any `labels`.")
        team, data = self.the_team(agent), self.content.encode(errors="replace")
        if self.github:
            imported = import_from_github(agent.caller, team, self.labels, dry_run=self.dry_run)
        else:
            imported = import_tasks(agent.caller, team, data, dry_run=self.dry_run)
        made = [{"id": task.pk, "title": task.title, "status": task.status} for task in imported.tasks[:LISTED]]
        return {
            "format": imported.format,
            "count": len(imported.drafts),
            **({"planned": list(map(planned_json, imported.drafts[:LISTED]))} if self.dry_run else {"tasks": made}),
            "notes": [
                {"text": text, "count": len(about), "about": about[:LISTED]} for text, about in imported.notes.listed()
            ],
        }
