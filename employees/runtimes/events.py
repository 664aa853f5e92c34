"""What all parsers do alike: make events, and keep the answer and the usage."""

from employees.runtimes.base import Event, Kind, Progress
from employees.runtimes.fields import Fields
from employees.runtimes.trouble import fail, recover, sentence, sort_trouble
from jaw_web.limits import KB

ANSWER_CHARACTERS = 256 * KB
SUMMARY_CHARACTERS = 200
TELLING_FIELDS = ("command", "cmd", "pattern", "query", "url", "file_path", "filePath", "path", "description", "title")
HOPELESS_AFTER = {"login": 2, "quota": 2, "transient": 12}  # a first 401 may only mean that a token needs renewing


def keep_answer(progress: Progress, text: str) -> None:
    progress.answer = text[-ANSWER_CHARACTERS:]  # the end marker is at the end


def message(progress: Progress, text: str) -> list[Event]:
    """A whole message of the agent."""
    if not text.strip():
        return []
    recover(progress)
    keep_answer(progress, text)
    return [Event(Kind.TEXT, text)]


def fragment(progress: Progress, kind: Kind, text: str) -> list[Event]:
    """A piece of a message or a thought, for CLIs that never send the whole."""
    if not text:
        return []
    recover(progress)
    continues = progress.memory.get("open") == kind
    progress.memory["open"] = kind.value
    if kind == Kind.TEXT:
        keep_answer(progress, progress.answer + text if continues else text)
    return [Event(kind, text, continues=continues)]


def thought(text: str) -> list[Event]:
    return [Event(Kind.THINKING, text)] if text.strip() else []


def telling_argument(arguments: Fields) -> str:
    return next((text for name in TELLING_FIELDS if (text := arguments[name].text)), "")


def tool_call(progress: Progress, tool: str, call_id: str, arguments: Fields, summary: str = "") -> Event:
    recover(progress)
    progress.memory.pop("open", None)
    summary = summary or telling_argument(arguments) or tool
    line = " ".join(summary[: 10 * SUMMARY_CHARACTERS].split())
    line = line if len(line) <= SUMMARY_CHARACTERS else line[: SUMMARY_CHARACTERS - 1] + "…"
    return Event(Kind.TOOL_CALL, line, tool=tool, call_id=call_id, detail=arguments.pretty)


def tool_result(call_id: str, text: str, *, failed: bool = False) -> Event:
    return Event(Kind.TOOL_RESULT, text, call_id=call_id, failed=failed)


def retry(progress: Progress, complaint: str, status: int = 0) -> list[Event]:
    """The CLI is trying again. Some go on for minutes or for ever, so say when it is no use."""
    trouble = sort_trouble(complaint[: 8 * KB], status)
    retries = progress.memory.setdefault("retries", {})
    retries[trouble.value] = retries.get(trouble.value, 0) + 1
    if retries[trouble.value] >= HOPELESS_AFTER.get(trouble, HOPELESS_AFTER["transient"]):
        progress.finished = True
        return [fail(progress, complaint, trouble=trouble)]
    return [Event(Kind.ERROR, f"Retrying: {sentence(complaint)}")]


def add_usage(progress: Progress, input_tokens: int, output_tokens: int, cost_usd: float | None = None) -> None:
    progress.input_tokens += input_tokens
    progress.output_tokens += output_tokens
    if cost_usd is not None:
        progress.cost_usd = (progress.cost_usd or 0.0) + cost_usd


def set_session_tokens(progress: Progress, input_tokens: int, output_tokens: int) -> None:
    """Take this run's share of totals for the whole session. Lower totals mean that the CLI counts afresh."""
    if input_tokens >= progress.earlier_input_tokens:
        input_tokens -= progress.earlier_input_tokens
        output_tokens = max(0, output_tokens - progress.earlier_output_tokens)
    set_run_tokens(progress, input_tokens, output_tokens)


def set_run_tokens(progress: Progress, input_tokens: int, output_tokens: int) -> None:
    """Take totals for this run, unless more has been counted on the way: some leave sub-agents out."""
    progress.input_tokens = max(progress.input_tokens, input_tokens)
    progress.output_tokens = max(progress.output_tokens, output_tokens)


def set_session_cost(progress: Progress, cost_usd: float | None) -> None:
    if cost_usd is not None:
        share = round(cost_usd - progress.earlier_cost_usd, 8)
        progress.cost_usd = share if share >= 0 else cost_usd


def usage(progress: Progress) -> Event:
    """The run's usage so far."""
    cost = f", ${progress.cost_usd:.4f}" if progress.cost_usd else ""
    return Event(Kind.USAGE, f"{progress.input_tokens:,} tokens in, {progress.output_tokens:,} out{cost}")
