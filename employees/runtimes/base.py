"""What every runtime provides: a request in, a command line out; a line in, events out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, ClassVar


class Kind(StrEnum):
    TEXT = "text"
    THINKING = "thinking"
    TOOL_CALL = "tool_call"
    TOOL_RESULT = "tool_result"
    USAGE = "usage"
    ERROR = "error"
    UNKNOWN = "unknown"


class Trouble(StrEnum):
    LOGIN = "login"
    QUOTA = "quota"
    TRANSIENT = "transient"
    SESSION = "session"  # the session is gone or has outgrown its window, so a fresh start will work
    MODEL = "model"  # the CLI or its vendor does not know the model
    OTHER = "other"


@dataclass(frozen=True)
class Event:
    kind: Kind
    text: str = ""  # for a tool call, one line that says what it does
    tool: str = ""
    call_id: str = ""
    detail: str = ""  # for a tool call, its whole input
    failed: bool = False
    continues: bool = False  # the text goes on from the previous event's, with nothing between


@dataclass
class Progress:
    """All that is known of a run so far. Plain JSON values, stored with the offset into its output."""

    folder: str = ""  # where the run works
    session_id: str = ""
    answer: str = ""  # the latest whole message: the final one once the run has ended
    finished: bool = False  # the CLI has said its last word, or is retrying what cannot succeed
    input_tokens: int = 0  # of this run alone, as are the next two
    output_tokens: int = 0
    cost_usd: float | None = None
    earlier_input_tokens: int = 0  # of the session's earlier runs, for CLIs that report session totals
    earlier_output_tokens: int = 0
    earlier_cost_usd: float = 0.0
    trouble: str = ""  # a Trouble, or nothing
    error: str = ""
    resets_at: float | None = None  # when a quota comes back, in seconds since the epoch
    listening: bool = False  # it takes an `interjection` now
    heard: list[int] = field(default_factory=list)  # the interjections that its model has just been given
    between_steps: bool = False  # its session holds the prompt, and none of its commands is running
    steps: int = 0  # how many have ended
    memory: dict[str, Any] = field(default_factory=dict)  # the parser's own


@dataclass(frozen=True)
class Request:
    prompt: str
    instructions: str  # the standing part of the prompt, the same for each run of a session
    cwd: Path
    state_dir: Path  # the member's own; writable, and kept between runs
    run_dir: Path  # this run's own; writable
    env: Mapping[str, str]  # what the run will get, HOME and PATH included
    access: str = "workspace"  # read-only, workspace or full
    confined: bool = True  # the keeper confines the run, so the CLI's own sandbox is not needed
    model: str = "default"
    effort: str = ""
    session_id: str = ""  # the session to resume
    mcp_url: str = ""  # its bearer token is in the variable JAW_TOKEN
    images: tuple[Path, ...] = ()
    writable: tuple[Path, ...] = ()  # beside cwd
    command: str = ""  # the user's own program, for `command` and `acp`
    time_limit: float = 3600
    silence_limit: float = 900
    own_tools: bool = False  # the user's MCP servers and hooks are on
    checkouts: tuple[Path, ...] = ()  # the user's own, by whose paths a CLI files its settings for the project
    unpack_dir: Path | None = None  # for what a CLI unpacks once for all members; no run can write it

    @property
    def read_only(self) -> bool:
        return self.access == "read-only"

    @property
    def unguarded(self) -> bool:
        """Nothing but the CLI's own settings keeps the run within its access."""
        return not self.confined and self.access != "full"

    @property
    def chosen_model(self) -> str:
        """The model to ask for, or nothing if the CLI's own setting rules."""
        return "" if self.model == "default" else self.model

    @property
    def seconds_allowed(self) -> int:
        """For a CLI with a time limit of its own, which must not strike before the keeper's."""
        return int(self.time_limit or 7 * 86_400) + 60

    @property
    def task(self) -> str:
        """The prompt under a fixed first line, so that no CLI takes it for a slash command or a flag."""
        return f"Task:\n{self.prompt}"

    @property
    def whole_prompt(self) -> str:
        """For a CLI with no separate place for instructions. A resumed session has them already."""
        return self.task if self.session_id else f"Instructions:\n{self.instructions}\n\n{self.task}"


@dataclass(frozen=True)
class Launch:
    argv: list[str]
    stdin: str = ""
    stdin_open_until: str = ""  # see `Job`, for this and the next
    killed_outright: bool = False
    env: dict[str, str] = field(default_factory=dict)  # set on top of the request's
    unset: tuple[str, ...] = ()
    writable: tuple[Path, ...] = ()  # the CLI's own state; these exist by now
    readable: tuple[Path, ...] = ()  # the user's settings for it, and hidden credentials that its login needs
    needed: tuple[Path, ...] = ()  # the files that those settings name
    login_folders: tuple[Path, ...] = ()  # see `Confinement`, for this and the next two
    settings: tuple[Path, ...] = ()
    own_folders: dict[Path, Path] = field(default_factory=dict)
    pulse: tuple[Path, ...] = ()  # files that change while the CLI works without printing
    memory: dict[str, Any] = field(default_factory=dict)  # what `Progress.memory` starts as


class Runtime(ABC):
    name: ClassVar[str]
    binary: ClassVar[str]  # empty where the user names the program
    account: ClassVar[str]  # runtimes that spend one subscription share this; empty for none
    default_model: ClassVar[str] = "default"  # only a suggestion: names are retired, so none is passed unasked
    default_effort: ClassVar[str] = ""
    models: ClassVar[tuple[str, ...]] = ()  # suggestions; any name is accepted
    efforts: ClassVar[tuple[str, ...]] = ()
    install_hint: ClassVar[str] = ""
    login_hint: ClassVar[str] = ""
    secrets: ClassVar[tuple[str, ...]] = ()  # patterns of the secret-looking variables that it needs
    resumes: ClassVar[bool] = True
    speaks_mcp: ClassVar[bool] = False
    takes_images: ClassVar[bool] = False
    steerable: ClassVar[bool] = False  # its session is known to survive a stop between two steps
    needs_marker: ClassVar[bool] = True  # exit 0 alone is not success
    tested: ClassVar[bool] = False  # against the real CLI, not only its documented output
    complains_on_stderr: ClassVar[bool] = False  # and then waits, so `overhear` is called while it runs
    login_check: ClassVar[tuple[str, ...]] = ()  # arguments with which the CLI exits 0 only if it is logged in

    @property
    def starting_choices(self) -> dict[str, str]:
        """The model and effort of an employee or member for whom none are chosen."""
        return {"model": "default", "effort": self.default_effort}

    def logins(self, request: Request) -> tuple[Path, ...]:
        """Where the CLI keeps its login. A run reaches it only if its launch names it, or the folder that it is in."""
        return ()

    def count_usage(self, progress: Progress) -> bool:
        """Look beside the output for usage so far. True if there was more."""
        return False

    def overhear(self, stderr: str, progress: Progress) -> None:  # noqa: B027
        """Note what the end of stderr tells of a run that is still going."""

    def note_steps(self, found: list[Event], progress: Progress) -> None:  # noqa: B027
        """Keep `between_steps` and `steps` up to date, if it is steerable."""

    def interjection(self, number: int, text: str, images: Sequence[Path]) -> str:
        """What to write to the stdin of a run that is `listening`. The parser reports the number as `heard`."""
        raise NotImplementedError

    @abstractmethod
    def launch(self, request: Request) -> Launch:
        """Write any files that the CLI needs, and say how to start it."""

    @abstractmethod
    def parse(self, line: str, progress: Progress) -> list[Event]:
        """Turn one line of output into events, and note what it tells in `progress`."""

    def parse_lines(self, lines: list[str], progress: Progress) -> list[Event]:
        return [event for line in lines for event in self.parse(line, progress)]

    @abstractmethod
    def conclude(self, progress: Progress, *, exit_code: int, stderr: str, run_dir: Path) -> None:
        """Complete `progress` once the CLI has ended: late usage, and the kind of trouble if any."""
