"""The one definition of how a message's last line is read.

Models dress the line up in Markdown, so that is looked through. What could make it someone else's words or take it
back is not: quotation marks, `>`, a strike-through, a question mark, or any further word after a pass.
"""

import re

_EMPHASIS = r"[ \t\xa0*_`]*+"
_TICKS, _CROSSES = "✅✓✔☑🟢\ufe0f", "❌✗✘🚫⛔🔴⚠\ufe0f"
_SEPARATOR = r"(?:[:\uff1a=\u2013—]|-(?=\s))"


def _opening(signs: str) -> str:
    """A bullet needs its space, or a line of a diff would do."""
    return rf"[ \t]*+(?:[-•][ \t])?[ \t\xa0*_`#\[{signs}]*+"


def _task(word: str, signs: str) -> str:
    """A program may well print "Task done: 1 of 5", so plain words count only in bold."""
    return rf"{_opening(signs)}(?:(?i:task\\?_{word})|TASK[ -]{word}|(?<=\*\*)(?i:task {word}))"


def _verdict(word: str, signs: str) -> str:
    label = rf"{_opening(signs)}{_LABEL}{_EMPHASIS}{_SEPARATOR}"
    return rf"{label}[ \t\xa0*_`#\[{signs}]*+(?i:{word}(?:ed)?+)[ \t\xa0*_`#\].!。{signs}]*+"


_LABEL = r"(?i:(?:final |overall |my )?verdict)"
_MARKERS = {
    "done": re.compile(rf"{_task('DONE', _TICKS)}(?:{_EMPHASIS}{_SEPARATOR}(?P<rest>.*)|[\s*_`\].!{_TICKS}]*+)"),
    "blocked": re.compile(rf"{_task('BLOCKED', _CROSSES)}{_EMPHASIS}{_SEPARATOR}(?P<rest>.*)"),
    "pass": re.compile(_verdict("pass", _TICKS)),
    # Failing is the safe side, so a reason may follow.
    "fail": re.compile(rf"{_verdict('fail', _CROSSES)}(?:(?:[-\u2013—:,;]|(?<=\. )|(?=\())(?P<rest>.*))?"),
    "pick": re.compile(
        rf"{_opening(_TICKS)}(?i:(?:final |my )?pick){_EMPHASIS}{_SEPARATOR}{_EMPHASIS}(?i:attempt )?"
        r"(?P<rest>[A-Za-z])[\s*_`\].!]*+"
    ),
}
_HEADING = re.compile(rf"{_opening('')}{_LABEL}[\s*_`:]*+")
_MARKS = re.compile(r"(?!\\?_(?i:done|blocked))[*_`]++")
_RULE = re.compile(r"\s*+(?:-{3,}+|\*{3,}+|_{3,}+)")
_FENCE = re.compile(r"\s*+`{3,}+\w*+")


def read_line(line: str) -> tuple[str, str]:
    """`done`, `blocked`, `pass`, `fail`, `pick` or nothing; and the rest of the line."""
    for marker, pattern in _MARKERS.items():
        if found := pattern.fullmatch(line.rstrip()):
            rest = found.groupdict().get("rest")
            return marker, _undress(rest, line[: found.start("rest")]) if rest else ""
    return "", ""


def split_marker(message: str) -> tuple[str, str, str]:
    """What comes before a marker on the last line, and what `read_line` makes of that line."""
    body, last = _pop(message)
    if _RULE.fullmatch(last):
        body, last = _pop(body)
    if _FENCE.fullmatch(last):
        body, last = _pop(body)
        body, fence = _pop(body)
        if not _FENCE.fullmatch(fence) or body.rstrip().endswith(":"):  # a listing, or introduced as a quotation
            return message, "", ""
    marker, rest = read_line(last)
    if not marker:
        body, heading = _pop(body)
        marker, rest = read_line(f"VERDICT: {last}") if _HEADING.fullmatch(heading) else ("", "")
    return (body.strip(), marker, rest) if marker else (message, "", "")


def ends_with_marker(message: str) -> bool:
    return bool(split_marker(message)[1])


def _pop(text: str) -> tuple[str, str]:
    before, _, last = text.rstrip().rpartition("\n")
    return before, last


def _undress(rest: str, before: str) -> str:
    """Take off the end of any emphasis that is still open after `before`. The rest's own stays."""
    rest, marks = rest.strip(), _MARKS.findall(before.strip().removeprefix("* "))
    if len(marks) % 2 == 0:
        return rest
    closing = marks[-1][::-1]
    return (rest.removeprefix(closing) if rest.startswith(closing) else rest.removesuffix(closing)).strip()
