"""The fields of a template. jikime's are a subset, with the same names and meanings."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, field_validator

from jaw_web import limits
from jaw_web.fields import without
from jaw_web.shapes import taking
from tasks_app.models import Role
from tasks_app.state.task_draft import TASK_COLUMNS, TASK_DEFAULTS
from tasks_app.state.team_settings import SETTINGS


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Lower = BeforeValidator(_lower)
Count = Annotated[int, Field(ge=0, lt=2**31)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, use_enum_values=True, frozen=True)

    @field_validator("*", mode="before")
    @classmethod
    def _one_text_for_a_list(cls, value: Any, info: ValidationInfo) -> Any:
        is_list = cls.model_fields[info.field_name or ""].annotation in (list[str], list[str] | None)
        return [value] if is_list and isinstance(value, str) else value


class StandIn(Part):
    runtime: str
    model: str | None = None
    effort: str | None = None


class Agent(Part):
    id: str
    role: Annotated[Role, Lower]
    description: str = ""
    task: str = ""
    system_prompt_file: str = ""
    auto_spawn: bool = True
    metadata: dict[str, str] = {}

    employee: str | None = None
    runtime: str | None = None
    model: str | None = None
    effort: str | None = None
    access: str | None = None
    command: str | None = None
    skills: list[str] | None = None
    reports_to: str | None = None
    gate: Annotated[Literal["v1", "v2"], Lower] | None = None
    stand_in: StandIn | None = None
    on_call: bool = False


@taking(without(TASK_COLUMNS, "title"), TASK_DEFAULTS)
class FirstTask(Part):
    """`subject` and `owner` are jikime's names for the title and the agent."""

    subject: str = Field(min_length=1)
    owner: str = ""
    id: str = ""
    depends_on: list[str] = []


@taking(SETTINGS)
class TeamSettings(Part):
    """Named after the flags of `jaw team init`."""


class Definition(Part):
    name: str = ""
    description: str = ""
    version: str = ""
    default_budget: int = Field(0, ge=0, lt=2**63)
    default_max_agents: Count = 0
    default_timeout_seconds: Count = 0
    metadata: dict[str, str] = {}
    agents: list[Agent] = Field(min_length=1, max_length=limits.MEMBERS)
    tasks: list[FirstTask] = Field([], max_length=limits.SUBTASKS)

    variables: dict[str, str] = {}
    repository: bool = True
    team: TeamSettings = TeamSettings()
