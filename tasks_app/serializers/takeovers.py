"""The answers to opening a task and to dropping its edits."""

from typing_extensions import TypedDict

from tasks_app.serializers.tasks import TaskJson


class TerminalJson(TypedDict):
    argv: list[str]
    env: dict[str, str]


class OpenedJson(TaskJson):
    path: str
    setup: str | None
    resume: TerminalJson | None


class DroppedJson(TaskJson):
    trash: list[str]
