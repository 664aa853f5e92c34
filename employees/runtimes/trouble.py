"""Sorting a CLI's complaint into the kind of trouble that decides what happens next."""

import re
import textwrap
import time

from employees.runtimes.base import Event, Kind, Progress, Trouble
from employees.runtimes.fields import Fields, storable
from employees.runtimes.resets import reset_time
from jaw_web.phrase import Phrase, joined

LONGEST_COMPLAINT = 8000
SENTENCE_CHARACTERS = 400
ANSI = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[()][0-9A-B])")
STATUS = re.compile(r"\b(?:status(?: code)?|http|api error|error code)\W{1,4}([45]\d\d)\b", re.IGNORECASE)
JSON_MESSAGE = re.compile(r'"(?:message|detail)":\s*("(?:[^"\\]|\\.)*")')
NOISE = re.compile(r"\s+at |\W*$|warning\b|\[startup\]|ripgrep is not|loaded cached|node\.js v", re.IGNORECASE)

# The first that matches wins. A spent quota often comes with 403 or 429, so its words go before any status.
WORDINGS = {
    Trouble.SESSION: r"no conversation found|no rollout found|invalid session identifier|no previous sessions"
    r"|error resuming session|(session|thread|conversation|chat)( \S+)? (was )?not found|no session.{0,30} matched"
    r"|prompt is too long|context.length.exceeded|maximum context length|exceeds the (model's )?context window"
    r"|ran out of room in the model|reached your context limit|input token count.{0,30} exceeds|too large to compact"
    r"|prompt token count of \d+ exceeds",
    Trouble.MODEL: r"model.not.found|(unknown|invalid|unsupported) model\b|issue with the selected model"
    r"|\bmodel \S+ (from --model flag )?(is not (available|supported|found)|does not exist|was not found)"
    r"|(requested|['`\"]) model (is not supported|does not exist)|\bmodels/\S+ is not found",
    Trouble.QUOTA: r"(hit|reached|exceeded) your [\w' -]{0,30}(?<!context )(?<!token )(?<!size )limit"
    r"|(usage|hour|daily|weekly|monthly|session|spend(ing)?)[ _](request )?limit[ _](has been )?(reached|exceeded)"
    r"|exhausted your|(?<!disk )quota.{0,20}(exceeded|exhausted|reached)|exceeded your.{0,20} quota|insufficient.quota"
    r"|no quota|hit a rate limit that|out of (extra usage|credits|usage)|credit balance is too low"
    r"|insufficient (balance|credits)|(free|go)usagelimit|hit your spend cap",
    Trouble.LOGIN: r"not (logged|signed) in|not authenticated|(please|must) (log|sign) ?in|(log|sign) ?in again"
    r"|run \W?[\w -]{0,20}/?login|(authentication|login) (is )?(required|failed)|failed to authenticate"
    r"|authentication_(error|failed)|unauthenticated|401 unauthorized|(invalid|incorrect|missing|no) (x-)?api.key"
    r"|api.key (is )?(not valid|invalid|missing|expired)|token (has )?(expired|been revoked)|invalid_grant"
    r"|no authentication information|set an auth method|missing environment variable: \W?\w+_(key|token)"
    r"|ineligibletier",
    Trouble.TRANSIENT: r"overloaded|rate.?limit|too many requests|resource.(has been )?exhausted|at capacity"
    r"|no capacity|high demand|(service|temporarily) unavailable|internal server error|bad gateway|gateway time"
    r"|(request|connection|operation) timed out|connection (error|refused|reset|closed|failed)|stream disconnected"
    r"|(unable to|cannot|could not) connect|error sending request|fetch failed|network error|socket hang up"
    r"|waiting for network|\be(connre(set|fused)|timedout|notfound|ai_again)\b|database is locked",
}
PATTERNS = {trouble: re.compile(words, re.IGNORECASE) for trouble, words in WORDINGS.items()}
PASSING = re.compile("process is refreshing it", re.IGNORECASE)  # Claude words this wait as a failed login
BY_STATUS = {401: Trouble.LOGIN, 402: Trouble.QUOTA, 408: Trouble.TRANSIENT, 429: Trouble.TRANSIENT}


def sort_trouble(message: str, status: int = 0) -> Trouble:
    words = " ".join(message.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split())
    if PASSING.search(words):
        return Trouble.TRANSIENT
    for trouble, pattern in PATTERNS.items():
        if pattern.search(words):
            return trouble
    if not status and (found := STATUS.search(words)):
        status = int(found[1])
    return BY_STATUS.get(status, Trouble.TRANSIENT if 500 <= status < 600 else Trouble.OTHER)


def sentence(message: str) -> str:
    """The readable core of a complaint, which may be JSON within JSON."""
    message = message[:LONGEST_COMPLAINT]
    while (found := JSON_MESSAGE.search(message)) and (inner := Fields.loads(found[1]).text):
        message = inner
    message = re.sub(r"^\W*\[API Error: (.*)\]$", r"\1", " ".join(ANSI.sub("", message).split()))
    return message if len(message) <= SENTENCE_CHARACTERS else message[: SENTENCE_CHARACTERS - 1] + "…"


def fail(progress: Progress, message: str, *, status: int = 0, trouble: Trouble | None = None) -> Event:
    """Note that the run has failed, why, and when a quota comes back."""
    message = storable(message[:LONGEST_COMPLAINT])
    progress.trouble = (trouble or sort_trouble(message, status)).value
    progress.error = sentence(message) or Phrase("The CLI reported an error and did not say which.")
    if progress.trouble == Trouble.QUOTA:
        progress.resets_at = progress.resets_at or reset_time(message, time.time())
    return Event(Kind.ERROR, progress.error, failed=True)


def recover(progress: Progress) -> None:
    """The model is answering, so the run is neither over nor failed, whatever was said before."""
    progress.finished, progress.trouble, progress.error, progress.resets_at = False, "", "", None
    progress.memory.pop("retries", None)
    progress.memory["answered"] = True


def fail_from_exit(progress: Progress, exit_code: int, *outputs: str) -> None:
    """Explain an exit by the last words of the outputs: the first that names a known trouble, else the first."""
    tails = [lines for output in outputs if (lines := _last_lines(output))]
    for lines in tails:
        if (trouble := sort_trouble("\n".join(lines))) != Trouble.OTHER:
            start = max((i for i, line in enumerate(lines) if sort_trouble(line) == trouble), default=0)
            fail(progress, "\n".join(lines[start : start + 3] if start else lines), trouble=trouble)
            return
    if exit_code < 0:
        ending = Phrase("The program was ended by signal %(code)s", code=abs(exit_code))
    else:
        ending = Phrase("The program exited with status %(code)s", code=abs(exit_code))
    last_words = textwrap.shorten(" ".join(tails[0][-3:]), LONGEST_COMPLAINT) if tails else ""
    fail(progress, last_words)
    progress.error = joined(": ", ending, progress.error) if last_words else joined("", ending, ".")


def _last_lines(output: str) -> list[str]:
    lines = ANSI.sub("", output[-LONGEST_COMPLAINT:]).splitlines()
    return [line for line in lines if not NOISE.match(line)][-10:]
