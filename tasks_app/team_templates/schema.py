"""The fields of a template. jikime's are a subset, with the same names and meanings."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from jaw_web import limits
from tasks_app.models import Role


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Lower = BeforeValidator(_lower)
Texts = Annotated[list[str], BeforeValidator(_listed)]
Count = Annotated[int, Field(ge=0, lt=2**31)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, use_enum_values=True, frozen=True)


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
    skills: Texts | None = None
    reports_to: str | None = None
    gate: Annotated[Literal["v1", "v2"], Lower] | None = None
    stand_in: StandIn | None = None
    on_call: bool = False


class FirstTask(Part):
    subject: str = Field(min_length=1, max_length=limits.TITLE_CHARACTERS)
    description: str = ""
    dod: str = ""
    owner: str = ""

    id: str = ""
    depends_on: Texts = []
    priority: int = Field(0, gt=-(2**31), lt=2**31)


class TeamSettings(Part):
    """Named after the flags of `jaw team init`."""

    setup: str | None = None
    check_command: str | None = Field(default=None, alias="check")
    copied: Texts | None = Field(default=None, alias="copy")
    env: Texts | None = None
    readable: Texts | None = None
    writable: Texts | None = None
    plan_gate: bool | None = None
    approval: bool | None = None
    auto_merge: bool | None = None
    parallel_checks: bool | None = None
    max_rounds: Count | None = None
    max_depth: Count | None = None
    budget_usd: float | None = Field(default=None, ge=0, allow_inf_nan=False)

    def columns(self) -> dict[str, Any]:
        given = self.model_dump(exclude_none=True)
        return {"copy" if name == "copied" else name: value for name, value in given.items()}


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
