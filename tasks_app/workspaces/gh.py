"""Running the user's own `gh`, which holds their login. The panel never sees a token."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.message import Message
from email.parser import HeaderParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from jaw_web.errors import Refused
from jaw_web.phrase import Phrase

GH_SECONDS = 60
LOGGED_OUT_STATUS = 4  # `gh help exit-codes`
SAID_CHARACTERS = 1000
SHORTEST_LIMIT, LONGEST_LIMIT = timedelta(minutes=1), timedelta(hours=1)
RESERVE = 0.1  # the share of the rate limit that is left for the user's own use
PLAIN = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1", "CLICOLOR_FORCE": "0"}


class GhFailed(Refused):
    pass


class Declined(GhFailed):
    """GitHub has answered, and would answer the same again."""


class LoggedOut(GhFailed):
    """Or `gh` is missing. Either way, only the user can mend it."""


class RateLimited(GhFailed):
    def __init__(self, until: datetime) -> None:
        self.until = until
        text = Phrase("GitHub's rate limit holds the panel back until %(time)s.", time=f"{until:%H:%M} UTC")
        super().__init__(text)


@dataclass(frozen=True)
class Response:
    status: int
    headers: Message
    body: str


def run(*arguments: str, stdin: str = "", cwd: Path | str = "/", seconds: float = GH_SECONDS) -> str:
    done = _run(arguments, stdin, cwd, seconds)
    if done.returncode == LOGGED_OUT_STATUS or (done.returncode and "HTTP 401" in done.stderr):
        raise _logged_out()
    if done.returncode:
        raise GhFailed(_said(done))
    return done.stdout.strip()


class Api:
    """GitHub's API on one server."""

    def __init__(self, server: str) -> None:
        self.server = server
        self.low_until: datetime | None = None  # set once little of the rate limit is left

    def graphql(self, query: str, **variables: object) -> Any:
        return self.json("graphql", "POST", {"query": query, "variables": variables})["data"]

    def json(self, path: str, method: str = "GET", body: object = None) -> Any:
        try:
            return json.loads(self._text(path, method, body))
        except ValueError:
            raise GhFailed(Phrase("%(server)s did not answer as GitHub does.", server=self.server)) from None

    def log(self, path: str) -> str:
        """A log has colours, which a new `gh` prints only when asked to. An older one does not know the flag."""
        try:
            return self._text(path, options=("--allow-escape-sequences",))
        except GhFailed as error:
            if "unknown flag" not in str(error):
                raise
        return self._text(path)

    def _text(self, path: str, method: str = "GET", body: object = None, options: tuple[str, ...] = ()) -> str:
        command = ("api", "--include", f"--hostname={self.server}", f"--method={method}", *options, path)
        done = _run(command + ("--input=-",) * (body is not None), json.dumps(body), "/", GH_SECONDS)
        response = _response(done.stdout)
        # GraphQL allows a caller without a login no requests at all, and says so as a rate limit.
        if done.returncode == LOGGED_OUT_STATUS or response.status == 401 or _number(response, "limit") == 0:
            raise _logged_out(self.server)
        if not done.returncode:
            if (_number(response, "remaining") or 0) < RESERVE * (_number(response, "limit") or 0):
                self.low_until = _end_of_limit(response, spent=True)
            return response.body
        spent = _number(response, "remaining") == 0
        if spent or response.status == 429 or "rate limit" in done.stderr.lower():
            raise RateLimited(_end_of_limit(response, spent=spent))
        raise (Declined if 400 <= response.status < 500 else GhFailed)(_said(done))


def _run(arguments: tuple[str, ...], stdin: str, cwd: Path | str, seconds: float) -> subprocess.CompletedProcess[str]:
    env = {name: value for name, value in os.environ.items() if name not in ("GH_FORCE_TTY", "GH_DEBUG")} | PLAIN
    try:
        return subprocess.run(
            ["gh", *arguments],
            input=stdin,
            cwd=cwd,
            env=env,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise GhFailed(Phrase("`gh` gave no answer in %(seconds)s seconds.", seconds=seconds)) from None
    except OSError as error:
        if isinstance(error, FileNotFoundError) and error.filename == "gh":
            raise LoggedOut(Phrase("GitHub's `gh` is not installed. Install it, and run `gh auth login`.")) from None
        raise GhFailed(str(error)) from None


def _logged_out(server: str = "github.com") -> LoggedOut:
    command = "gh auth login" if server == "github.com" else f"gh auth login --hostname {server}"
    return LoggedOut(Phrase("`gh` is not logged in. Run `%(command)s` where the panel runs.", command=command))


def _said(done: subprocess.CompletedProcess[str]) -> str:
    return done.stderr.strip()[:SAID_CHARACTERS] or f"gh: exit status {done.returncode}"


def _response(output: str) -> Response:
    """Its status is 0 if no answer came."""
    head, _, body = output.partition("\n\n")
    first, _, headers = head.partition("\n")
    status = re.match(r"HTTP/\S+ ([0-9]{3})", first)
    return Response(int(status[1]) if status else 0, HeaderParser().parsestr(headers), body)


def _number(response: Response, name: str, prefix: str = "x-ratelimit-") -> int | None:
    value = str(response.headers.get(prefix + name, "")).strip()
    return int(value) if re.fullmatch(r"[0-9]{1,10}", value) else None


def _end_of_limit(response: Response, *, spent: bool) -> datetime:
    """As GitHub asks: Retry-After, else the reset of a limit that is spent, else a minute."""
    now, wait = timezone.now(), SHORTEST_LIMIT
    if seconds := _number(response, "retry-after", prefix=""):
        wait = timedelta(seconds=seconds)
    elif spent and (reset := _number(response, "reset")):
        wait = datetime.fromtimestamp(reset, UTC) - now
    return now + min(max(wait, SHORTEST_LIMIT), LONGEST_LIMIT)
