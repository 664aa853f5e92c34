"""The mock model as a whole team's models: it tells from the instructions which member is asking."""

import json
import re

from tests.support.agent_clis import MOCK_MODELS
from tests.support.mock_formats import INPUT_TOKENS, OUTPUT_TOKENS
from tests.support.mock_model import MockModel

# Codex offers its tools in another way to gpt-5.5 than to its own default, and Gemini spends a request on choosing.
MODELS = MOCK_MODELS | {"codex": "gpt-5.5", "gemini": "gemini-3-flash-preview"}
PANELS_TOOL = "<jaw>"
SEAT = re.compile(r"You are (\S+), a (?:leader|worker|reviewer)")


class Models(MockModel):
    """`parts` holds, by member, directives or a function from the conversation to them (see mock_model.py)."""

    def __init__(self):
        super().__init__(script=self._play)
        self.parts = {}

    def _play(self, conversation):
        part = self.parts.get(speaker(conversation), say("No part was written for this member."))
        script = part(conversation) if callable(part) else part
        return script.replace(PANELS_TOOL, panels_prefix(conversation)) if isinstance(script, str) else script

    def heard_from(self, name):
        return [each for each in self.conversations if each.tools and speaker(each) == name]

    def usage(self):
        """The input and output tokens of every request so far."""
        return INPUT_TOKENS * len(self.conversations), OUTPUT_TOKENS * len(self.conversations)


def panels_prefix(conversation):
    """Each CLI spells it in its own way, and Codex has a `send_message` of its own."""
    offered = (re.search(r"jaw[-_]+", each.full_name) for each in conversation.tools)
    return next((found[0] for found in offered if found), "jaw__")


def speaker(conversation):
    seat = SEAT.search(everything_in(conversation))
    return seat and seat[1]


def everything_in(conversation):
    return "\n".join([conversation.system, *(text for _, text in conversation.turns)])


def answers_in(conversation):
    return [text for source, text in conversation.turns if source == "answer"]


def by_run(*scripts):
    """One script for each run of a session. The last is repeated."""
    return lambda conversation: scripts[min(len(answers_in(conversation)), len(scripts) - 1)]


def shell(command):
    return f"MOCK_RUN: {command}\n"


def write(path, text):
    return f"MOCK_WRITE: {path} {text}\n"


def tool(name, **arguments):
    return f"MOCK_TOOL: {PANELS_TOOL}{name} {json.dumps(arguments)}\n"


def say(text):
    return "MOCK_SAY: " + text.replace("\n", "\\n")


def done(summary):
    return say(f"TASK_DONE: {summary}")


def on(runtime):
    """The options that put an employee or a member on a runtime, with a model that the mock's provider has."""
    return ["--runtime", runtime, *(["--model", MODELS[runtime]] if runtime in MODELS else [])]


def usage_of(runs):
    return sum(run["input_tokens"] for run in runs), sum(run["output_tokens"] for run in runs)
