"""The tools for attachments. None takes a path: the panel could read files that the agent cannot."""

import base64
from typing import Annotated, Any

from pydantic import Field

from jaw_web.errors import Invalid
from tasks_app.actions import attachments
from tasks_app.serializers.task_files import attachment_json
from tasks_app.tools.base import Agent, Rank, Tool

AttachmentIds = Annotated[list[int], Field(description="Ids from `upload` or `get_task`. Subtasks have yours already.")]


class Upload(Tool):
    """Store a small file, and get its id for `attachments`. For a file on disk, run `jaw upload FILE` instead."""

    rank = Rank.LEADER
    name: str
    content: str
    base64: bool = Field(False, description="Whether `content` is in base64.")

    def run(self, agent: Agent) -> Any:
        return attachment_json(attachments.upload(agent.caller, self.name, _decoded(self.content, self.base64)))


def _decoded(content: str, is_base64: bool) -> bytes:
    if not is_base64:
        return content.encode(errors="replace")
    try:
        return base64.b64decode("".join(content.split()), validate=True)
    except ValueError:
        raise Invalid("`content` is not base64. Check it, or leave `base64` out for text.") from None


TOOLS = (Upload,)
