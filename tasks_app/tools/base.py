"""What a tool is: a pydantic model of its arguments, whose docstring is the description that agents read."""

import functools
import inspect
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, ClassVar

from asgiref.sync import sync_to_async
from pydantic import AliasChoices, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_snake
from pydantic.json_schema import GenerateJsonSchema

from jaw_web.access.caller import Caller
from jaw_web.errors import Invalid
from tasks_app.models import Task, Team
from tasks_app.state.permissions import may_delegate
from tasks_app.state.task_queries import get_task
from tasks_app.state.team_queries import get_team, turn_of

LONGEST_WAIT_SECONDS = 25  # Codex hands control back to its model after 30, and others give up after 60


class Rank(IntEnum):
    """Decides which tools are listed. Whether a call is allowed is for its action to say."""

    MEMBER = 1
    LEADER = 2
    BOSS = 3


@dataclass(frozen=True)
class Agent:
    caller: Caller
    rank: Rank
    team: Team | None = None

    @classmethod
    def of(cls, caller: Caller) -> "Agent":
        if caller.is_owner:
            return cls(caller, Rank.BOSS)
        turn = turn_of(caller)
        leads = turn and turn.member and may_delegate(turn.member)
        return cls(caller, Rank.LEADER if leads else Rank.MEMBER, turn.team if turn else None)


class PlainSchema(GenerateJsonSchema):
    """Without the titles that repeat each name, since every word is paid for in every request."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: Any) -> Any:
        """To leave an argument out is the plainer way to say null, and the one that every CLI understands."""
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> Any:
        return {key: value for key, value in super().default_schema(schema).items() if value is not None}


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @classmethod
    def input_schema(cls) -> dict[str, Any]:
        schema = cls.model_json_schema(schema_generator=PlainSchema)
        return {key: value for key, value in schema.items() if key not in ("title", "description", "$defs")}


class Tool(Arguments):
    rank: ClassVar[Rank] = Rank.MEMBER
    read_only: ClassVar[bool] = False

    @classmethod
    def tool_name(cls) -> str:
        return to_snake(cls.__name__)

    @classmethod
    @functools.cache
    def listing(cls) -> dict[str, Any]:
        description = " ".join(inspect.cleandoc(cls.__doc__ or "").split())
        return {
            "name": cls.tool_name(),
            "description": description,
            "inputSchema": cls.input_schema(),
            "annotations": {"readOnlyHint": cls.read_only, "openWorldHint": False},
        }

    async def answer(self, agent: Agent) -> Any:
        """Tools that wait override this, so that they hold no thread meanwhile."""
        return await sync_to_async(self.run)(agent)

    def run(self, agent: Agent) -> Any:
        raise NotImplementedError


class TeamTool(Tool):
    team: str = Field("", description="The team's name. A member leaves it out.")

    def the_team(self, agent: Agent) -> Team:
        if self.team:
            return get_team(agent.caller, self.team)
        if agent.team is None:
            raise Invalid("Name the `team`. `list_teams` shows them.")
        return agent.team


class TaskTool(TeamTool):
    id: int = Field(description="The task's id.", validation_alias=AliasChoices("id", "task_id"))

    def the_task(self, agent: Agent) -> Task:
        return get_task(self.the_team(agent), self.id, agent.caller)
