"""What an agent's final message says of how its work ended."""

from dataclasses import dataclass

from employees.runtimes.last_line import read_line, split_marker


@dataclass(frozen=True)
class Ending:
    done: bool
    text: str  # the result, or the question


@dataclass(frozen=True)
class Verdict:
    passed: bool
    findings: str


@dataclass(frozen=True)
class Pick:
    letter: str
    findings: str


def read_ending(answer: str) -> Ending | None:
    """Success counts only on the very last line. A question may run over several: stopping is the safe side."""
    body, marker, rest = split_marker(answer)
    if marker in ("done", "blocked"):
        return Ending(marker == "done", _join(body, rest))
    lines = answer.split("\n")
    for index in reversed(range(len(lines))):
        marker, rest = read_line(lines[index])
        if marker == "blocked":
            return Ending(False, _join("\n".join(lines[:index]), "\n".join([rest, *lines[index + 1 :]])))
    return None


def read_verdict(answer: str) -> Verdict | None:
    """A pass below a failure is no clear answer: it may be the verdict on only the last of several points."""
    findings, marker, rest = split_marker(answer)
    if marker == "fail":
        return Verdict(False, _join(findings, rest))
    if marker == "pass" and all(read_line(line)[0] != "fail" for line in findings.split("\n")):
        return Verdict(True, findings)
    return None


def read_pick(answer: str) -> Pick | None:
    reasons, marker, letter = split_marker(answer)
    return Pick(letter.upper(), reasons) if marker == "pick" else None


def _join(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, map(str.strip, paragraphs)))
