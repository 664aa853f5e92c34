"""Google's Antigravity CLI, in print mode. Its stream needs version 1.1.8."""

import re
from pathlib import Path

from employees.runtimes import events
from employees.runtimes.base import Event, Kind, Launch, Progress, Request
from employees.runtimes.fields import Fields
from employees.runtimes.files import keychains, made, option, prompt_argument, read, user_path
from employees.runtimes.formats import JsonRuntime
from employees.runtimes.homes import behind_own_folder, fill_gaps, obeyed_in
from employees.runtimes.trouble import fail, fail_from_exit
from jaw_web.phrase import Phrase

LOG_FILE = "agy.log"
BARE_MODEL = re.compile(r"gemini-[\d.]+-(flash|pro)")
STATE = ".gemini/antigravity-cli"
TELLING_PARAMETERS = ("CommandLine", "TargetFile", "AbsolutePath", "Query", "Url")


class Agy(JsonRuntime):
    name = "agy"
    binary = "agy"
    account = "antigravity"
    default_model = "gemini-3.5-flash"
    efforts = ("low", "medium", "high")
    install_hint = Phrase(
        "Install the Antigravity CLI from https://antigravity.google; the npm package `agy` is another tool."
    )
    login_hint = Phrase("Run `agy` once and sign in.")

    def launch(self, request: Request) -> Launch:
        argv = [
            *(self.binary, "--output-format=stream-json"),
            *option("--model", request.chosen_model),
            *option("--effort", _effort(request)),
            f"--add-dir={request.cwd}",  # else it may take its own state folder for the workspace
            *option("--conversation", request.session_id),
            f"--print-timeout={request.seconds_allowed}s",  # some versions stop after five minutes
            f"--log-file={request.run_dir / LOG_FILE}",
            *([] if request.read_only and request.unguarded else ["--dangerously-skip-permissions"]),
            *(["--sandbox"] if request.unguarded else []),
            *("-p", prompt_argument(request)),
        ]
        state, config = made(user_path(request, STATE), user_path(request, ".gemini/config"))
        if request.confined:
            fill_gaps(state, ("plugins", "skills"), {"settings.json": "{}\n"})
        launch = Launch(
            argv,
            writable=(state, config, *keychains(request)),
            readable=(user_path(request, ".gemini/GEMINI.md"),),
            settings=obeyed_in(state, "settings.json", "mcp_config.json"),
        )
        return behind_own_folder(request, launch, config, "*.json") if request.confined else launch

    def logins(self, request: Request) -> tuple[Path, ...]:
        return (user_path(request, STATE),)

    def read(self, data: Fields, progress: Progress) -> list[Event] | None:
        match data["event"].text:
            case "init":
                progress.session_id = data["conversation_id"].text
                return []
            case "step_update":
                return _step(data["step_update"], progress)
            case "result":  # its usage is the whole conversation's, so the steps are counted instead
                result = data["result"]
                progress.finished = True
                if result["status"].text != "SUCCESS":
                    return [fail(progress, result["error"].text or result["status"].text)]
                events.keep_answer(progress, (progress.answer or result["response"].text).strip())
                return [events.usage(progress)]
        return None

    def conclude(self, progress: Progress, *, exit_code: int, stderr: str, run_dir: Path) -> None:
        super().conclude(progress, exit_code=exit_code, stderr=stderr, run_dir=run_dir)
        if not progress.answer and not progress.trouble:  # it can fail with status 0, and say why only in its log
            fail_from_exit(progress, exit_code, stderr, read(run_dir / LOG_FILE))


def _effort(request: Request) -> str:
    """It refuses a bare Gemini model without an effort, and an effort beside a model that names one."""
    model = request.chosen_model
    if model and not BARE_MODEL.fullmatch(model):
        return ""
    return request.effort or ("high" if model else "")


def _step(step: Fields, progress: Progress) -> list[Event]:
    spent, call_id, is_over = step["usage"], str(step["step_index"].count), step["state"].text in ("DONE", "ERROR")
    if is_over:
        sent = spent["input_tokens"].count + spent["cache_read_tokens"].count
        events.add_usage(progress, sent, spent["output_tokens"].count)
    found: list[Event] = []
    if step["step_type"].text == "agent_response":
        found = events.fragment(progress, Kind.TEXT, step["text_delta"].text)
        if is_over:
            progress.memory.pop("open", None)
    elif tool := step["tool_name"].text:
        call = step["tool_info"]
        if progress.memory.get("call") != call_id:
            progress.memory["call"] = call_id
            summary = next((text for name in TELLING_PARAMETERS if (text := call["parameters"][name].text)), "")
            found.append(events.tool_call(progress, tool, call_id, call["parameters"], summary))
        if is_over:
            output = call["output"].text or call["error"]["message"].text
            found.append(events.tool_result(call_id, output, failed=step["state"].text == "ERROR"))
    return found
