"""Any program: the whole prompt on stdin, its stdout as transcript and final message."""

from employees.runtimes import events
from employees.runtimes.base import Event, Launch, Progress, Request
from employees.runtimes.fields import Fields
from employees.runtimes.files import split_command
from employees.runtimes.formats import TextRuntime
from employees.runtimes.homes import files_named
from jaw_web.phrase import Phrase

USAGE_PREFIX = "JAW_USAGE:"


class Command(TextRuntime):
    name = "command"
    binary = ""
    account = ""
    install_hint = Phrase("Check the program that the employee's command names.")
    login_hint = Phrase("Log in to that program by hand, as the user who runs the panel.")
    resumes = False
    needs_marker = False
    tested = True

    def launch(self, request: Request) -> Launch:
        text = "\n\n".join(part for part in (request.instructions, request.prompt) if part)
        return Launch(split_command(request.command), stdin=text, needed=files_named(request, request.command))

    def special(self, line: str, progress: Progress) -> list[Event] | None:
        if not line.startswith(USAGE_PREFIX) or not (spent := Fields.loads(line.removeprefix(USAGE_PREFIX))).mapping:
            return None
        events.add_usage(progress, spent["input_tokens"].count, spent["output_tokens"].count, spent["cost_usd"].number)
        return [events.usage(progress)]
