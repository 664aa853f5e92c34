"""Finding templates. The user's own add to the built-in ones, or replace those of the same name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from jaw_web.errors import Invalid, Refused
from jaw_web.names import name_key, no_such
from jaw_web.validation import blaming, validated
from tasks_app.team_templates import document, variables
from tasks_app.team_templates.schema import Agent, Definition, FirstTask

BUILTIN_TEMPLATES = Path(__file__).with_name("builtin")
SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class Template:
    """A file, read with its variables at their defaults. One that cannot be read has only a `problem`."""

    name: str
    file: Path
    text: str = ""
    description: str = ""
    version: str = ""
    agents: list[Agent] = field(default_factory=list)
    tasks: list[FirstTask] = field(default_factory=list)
    variables: dict[str, str | None] = field(default_factory=dict)  # its own; None where there is no default
    repository: bool = True
    problem: str = ""

    @property
    def builtin(self) -> bool:
        return self.file.parent == BUILTIN_TEMPLATES

    def as_dict(self) -> dict[str, Any]:
        parts = {name: [part.model_dump() for part in getattr(self, name)] for name in ("agents", "tasks")}
        return vars(self) | parts | {"file": str(self.file), "builtin": self.builtin, "problem": self.problem or None}


def templates_folder() -> Path:
    return Path(settings.JAW_HOME) / "templates"


def list_templates() -> list[Template]:
    listed = []
    for _key, file in sorted(_files().items()):
        try:
            listed.append(_load(file))
        except Refused as problem:
            listed.append(Template(file.stem, file, description=str(problem), problem=str(problem)))
    return listed


def get_template(name: str) -> Template:
    """A template goes by its file's name."""
    files = _files()
    if name_key(name) not in files:
        raise no_such(_("template"), name, [file.stem for file in files.values()])
    return _load(files[name_key(name)])


def define(data: dict[str, Any], values: Mapping[str, str]) -> Definition:
    """The template with its variables filled in. `agent_id` and `leader_id` are known only once the rest are."""
    outline = validated(Definition, variables.fill(data, values))
    leader = next((agent.id for agent in outline.agents if agent.role == "leader"), "")
    shared = {**values, "leader_id": leader}
    filled = variables.fill(data, shared)
    for part, owners in ("agents", [a.id for a in outline.agents]), ("tasks", [t.owner for t in outline.tasks]):
        items = zip(data.get(part, ()), owners, strict=True)
        filled[part] = [variables.fill(item, {**shared, "agent_id": owner}) for item, owner in items]
    return validated(Definition, filled)


def _load(file: Path) -> Template:
    text = document.read_text(file)
    with blaming(file.name):
        data = document.parse(text)
        declared = data.get("variables", {})
        if not isinstance(declared, dict) or not all(isinstance(value, str) for value in declared.values()):
            raise Invalid(_("variables: give each as `name: default value`."))
        definition = define(data, declared)
    undeclared = sorted(variables.used_in(data) - {*variables.BUILT_IN, *declared})
    return Template(
        name=file.stem,
        file=file,
        text=text,
        description=definition.description,
        version=definition.version,
        agents=definition.agents,
        tasks=definition.tasks,
        variables=declared | dict.fromkeys(undeclared),
        repository=definition.repository,
    )


def _files() -> dict[str, Path]:
    return {
        name_key(file.stem): file
        for folder in (BUILTIN_TEMPLATES, templates_folder())
        for file in sorted(folder.glob("[!.]*"), reverse=True)
        if file.suffix.lower() in SUFFIXES and file.is_file()
    }
