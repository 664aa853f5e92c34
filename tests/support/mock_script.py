"""What the mock model answers, whatever the wire format. mock_model.py describes the directives."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]

DIRECTIVE = re.compile(r"^[ \t]*MOCK_(RUN|WRITE|TOOL|SAY|HTTP|SLEEP):[ \t]*(.*?)\r?$", re.MULTILINE)
SHELL_TOOLS = ("Bash", "bash", "exec_command", "shell_command", "run_shell_command", "run_terminal_command")
WRITE_TOOLS = ("Write", "write", "write_file", "create", "apply_patch")


@dataclass(frozen=True)
class Tool:
    name: str
    schema: Json
    namespace: str | None = None  # Responses only
    freeform: bool = False  # takes raw text, not JSON arguments

    @property
    def full_name(self) -> str:
        return f"{self.namespace}__{self.name}" if self.namespace else self.name


@dataclass
class Conversation:
    """A request, reduced to what the script needs."""

    tools: list[Tool] = field(default_factory=list)
    turns: list[tuple[Literal["user", "result", "answer"], str]] = field(default_factory=list)
    system: str = ""
    model: str = ""

    @property
    def prompt(self) -> str:
        """What the user has said since the model's last final answer."""
        return "\n".join(self._since_answer("user"))

    @property
    def results(self) -> list[str]:
        """What the tools have returned since the model's last final answer."""
        return self._since_answer("result")

    def _since_answer(self, wanted: str) -> list[str]:
        start = max((index for index, (source, _) in enumerate(self.turns) if source == "answer"), default=0)
        return [text for source, text in self.turns[start:] if source == wanted]


@dataclass(frozen=True)
class Call:
    tool: Tool
    arguments: Json | str


@dataclass(frozen=True)
class Reply:
    text: str = ""
    call: Call | None = None
    status: int = 200
    delay: float = 0.0
    error: Json = field(default_factory=dict)  # more fields for the error object
    headers: dict[str, str] = field(default_factory=dict)


Script = Callable[[Conversation], Reply | str | None]


def decide(conversation: Conversation, script: Script | None = None) -> Reply:
    scripted = script(conversation) if script and conversation.tools else None
    if isinstance(scripted, Reply):
        return scripted
    if scripted is not None:
        return follow(DIRECTIVE.findall(scripted), conversation.results, conversation)
    directives: list[tuple[str, str]] = []
    results: list[str] = []
    for source, text in conversation.turns:
        if source == "result":
            results.append(text)
        elif source == "user" and (found := DIRECTIVE.findall(text)):
            directives, results = found, []
    return follow(directives, results, conversation)


def follow(directives: list[tuple[str, str]], results: list[str], conversation: Conversation) -> Reply:
    options = dict(directives)
    delay = float(options.get("SLEEP", 0))
    if "HTTP" in options:
        status, _, message = options["HTTP"].partition(" ")
        return Reply(text=message, status=int(status), delay=delay)
    if not conversation.tools:  # a side request, such as naming the session
        routing = "complexity_score" in conversation.system  # Gemini choosing a model
        return Reply(text='{"complexity_reasoning": "mock", "complexity_score": 1}' if routing else "mock")
    steps = [step for step in directives if step[0] in ("RUN", "WRITE", "TOOL")]
    if len(results) < len(steps):
        kind, argument = steps[len(results)]
        if call := build_call(kind, argument, conversation.tools):
            return Reply(call=call, delay=delay)
        return Reply(text=f"MOCK_NO_TOOL for {kind}: {argument}", delay=delay)
    text = options.get("SAY", "done").replace("\\n", "\n")
    return Reply(text=text.replace("{{result}}", results[-1] if results else ""), delay=delay)


def build_call(kind: str, argument: str, tools: list[Tool]) -> Call | None:
    first, _, rest = argument.partition(" ")
    wanted = SHELL_TOOLS if kind == "RUN" else WRITE_TOOLS
    tool = next((t for t in tools if (t.full_name.endswith(first) if kind == "TOOL" else t.name in wanted)), None)
    if tool is None:
        runner = next((t for t in tools if t.name == "exec" and t.freeform), None)
        return Call(runner, code_mode_script(kind, argument)) if runner else None
    if kind == "TOOL":
        return Call(tool, rest if tool.freeform else json.loads(rest or "{}"))
    if tool.name == "apply_patch":
        return Call(tool, add_file_patch(first, rest))
    values: Json = {"description": "scripted step"}
    if kind == "RUN":
        values |= dict.fromkeys(("command", "cmd"), argument)
        values |= {"yield_time_ms": 30_000, "initial_wait": 120}  # or Codex and Copilot leave a slow command behind
    else:
        values |= dict.fromkeys(("file_path", "filePath", "path"), first)
        values |= dict.fromkeys(("content", "file_text"), rest + "\n")
    known = tool.schema.get("properties", {})
    return Call(tool, {key: value for key, value in values.items() if key in known})


def code_mode_script(kind: str, argument: str) -> str:
    """Codex offers newer models one JavaScript tool, `exec`, through which they call the rest."""
    first, _, rest = argument.partition(" ")
    if kind == "RUN":
        arguments = json.dumps({"cmd": argument, "yield_time_ms": 30_000})
        return f"text((await tools.exec_command({arguments})).output);"
    if kind == "WRITE":
        return f"text(await tools.apply_patch({json.dumps(add_file_patch(first, rest))}));"
    return (
        f"const tool = ALL_TOOLS.find(t => t.name.endsWith({json.dumps(first)}));"
        f"text(tool ? await tools[tool.name]({rest or '{}'}) : 'MOCK_NO_TOOL');"
    )


def add_file_patch(path: str, text: str) -> str:
    return f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n"
