"""The last line of a final message, by which an agent says how its work ended."""

import re
from dataclasses import dataclass

# Models like to dress the line up as Markdown. A quoted line (`> `) is someone else's words and never counts.
_DRESS = r"[ \t*_`#]*"
_DONE = re.compile(rf"{_DRESS}TASK_DONE[*_`]*(?::(.*)|[\s.]*)")
_BLOCKED = re.compile(rf"^{_DRESS}TASK_BLOCKED[*_`]*:", re.MULTILINE)
_VERDICT = re.compile(rf"{_DRESS}VERDICT[*_`]*:{_DRESS}(PASS|FAIL)[ \t*_`.]*")


@dataclass(frozen=True)
class Ending:
    done: bool
    text: str  # the result, or the question


@dataclass(frozen=True)
class Verdict:
    passed: bool
    findings: str


def read_ending(answer: str) -> Ending | None:
    """Success counts only on the very last line. A question may run over several: stopping is the safe side."""
    body, last = _split_last_line(answer)
    if done := _DONE.fullmatch(last):
        return Ending(True, _join(body, _undress(done[1] or "")))
    if blocked := list(_BLOCKED.finditer(answer)):
        return Ending(False, _join(answer[: blocked[-1].start()].strip(), _undress(answer[blocked[-1].end() :])))
    return None


def read_verdict(answer: str) -> Verdict | None:
    findings, last = _split_last_line(answer)
    verdict = _VERDICT.fullmatch(last)
    return Verdict(verdict[1] == "PASS", findings) if verdict else None


def ends_with_marker(answer: str) -> bool:
    return bool(split_marker(answer)[1])


def split_marker(message: str) -> tuple[str, str, str]:
    """What comes before a marker on the last line; `done`, `blocked`, `pass` or `fail`; and the rest of that line."""
    body, last = _split_last_line(message)
    if done := _DONE.fullmatch(last):
        return body, "done", _undress(done[1] or "")
    if blocked := _BLOCKED.match(last):
        return body, "blocked", _undress(last[blocked.end() :])
    if verdict := _VERDICT.fullmatch(last):
        return body, verdict[1].lower(), ""
    return message, "", ""


def _split_last_line(answer: str) -> tuple[str, str]:
    body, _, last = answer.rstrip().rpartition("\n")
    return body.strip(), last


def _undress(text: str) -> str:
    text = text.strip().removeprefix("**").strip()
    return text.removesuffix("**") if text.count("**") % 2 else text


def _join(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
