"""The one place that starts git."""

import os
import re
import signal
import subprocess
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from .errors import GitError
from .names import readable

# Otherwise the import fails where git is missing, before git_problem() can say so.
os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")

from git import Git, GitCommandNotFound

from jaw_web.phrase import Phrase

OLDEST_GIT = (2, 38)  # merge-tree --write-tree
LOCAL_SECONDS = 600
CHUNK_BYTES = 1024 * 1024

_CONFIG = {
    "core.fsmonitor": "false",
    "core.quotePath": "false",
    "core.filesRefLockTimeout": "2000",
    "core.packedRefsTimeout": "2000",
    "gc.auto": "0",
    "i18n.commitEncoding": "UTF-8",
    "maintenance.auto": "false",
    "protocol.ext.allow": "never",
    "submodule.recurse": "false",
}
_ENVIRONMENT = {
    "GCM_INTERACTIVE": "never",
    "GIT_ASKPASS": "",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "SSH_ASKPASS_REQUIRE": "never",
}
# These say who the user is and how to reach a remote. Any other could point git at the wrong repository.
_INHERITED = re.compile(
    r"GIT_(SSH.*|SSL_.*|PROXY_.*|PYTHON_.*|EXEC_PATH|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|(AUTHOR|COMMITTER)_(NAME|EMAIL))"
)


def nul_joined(fields: Iterable[str]) -> bytes:
    """What a command reads under -z."""
    return b"".join(os.fsencode(field) + b"\0" for field in fields)


def without_passwords(text: str) -> str:
    return re.sub(r"://[^/@\s]+@", "://", text)


@dataclass(frozen=True)
class Output:
    status: int
    stdout: bytes
    stderr: str

    @property
    def text(self) -> str:
        return os.fsdecode(self.stdout).removesuffix("\n")

    @property
    def records(self) -> list[bytes]:
        """What a command printed under -z."""
        return self.stdout.split(b"\0")[:-1]

    @property
    def fields(self) -> list[str]:
        """The records as text, in which a file's name still opens that file, whatever its encoding."""
        return [os.fsdecode(record) for record in self.records]

    def failure(self, command: str) -> GitError:
        lines = [re.sub(r"^(fatal|error): ", "", line) for line in self.stderr.splitlines()]
        cause = " ".join(line.strip() for line in lines if line and not line.startswith("hint:"))
        cause = without_passwords(cause)
        return GitError(f"git {command} failed: {cause[-1000:] or f'exit status {self.status}'}")


@dataclass(frozen=True)
class Runner:
    """How to call git for one place. It holds no process, so threads may share it."""

    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)
    config: Mapping[str, str] = field(default_factory=dict)
    locks: tuple[int, ...] = ()  # git inherits them, so that they last while it does, should the panel be killed
    hooks: bool = False

    def using(self, *, env: Mapping[str, str] | None = None, config: Mapping[str, str] | None = None) -> Self:
        return replace(self, env={**self.env, **(env or {})}, config={**self.config, **(config or {})})

    def with_hooks(self) -> Self:
        """Only in the user's own checkout. Their hooks call git too, and expect its usual patterns."""
        return replace(self.using(env={"GIT_LITERAL_PATHSPECS": "0"}), hooks=True)

    def __call__(
        self, *args: str, stdin: bytes = b"", allow: Collection[int] = (), seconds: float = LOCAL_SECONDS
    ) -> Output:
        """Run a command. An exit status other than 0 or those in `allow` raises."""
        with self._start(args) as process:
            try:
                stdout, stderr = process.communicate(stdin, timeout=seconds)
            except subprocess.TimeoutExpired:
                raise GitError(f"git {args[0]} did not finish within {seconds:g} seconds, and was stopped.") from None
        output = Output(process.returncode, stdout, readable(stderr))
        if output.status and output.status not in allow:
            raise output.failure(args[0])
        return output

    def first_bytes(self, count: int, *args: str) -> bytes:
        """Run a command only until it has printed `count` bytes."""
        with self._start(args) as process:
            assert process.stdout
            start: bytes = process.stdout.read(count)
            if len(start) < count:
                _, stderr = process.communicate()
                if process.returncode:
                    raise Output(process.returncode, start, readable(stderr)).failure(args[0])
        return start

    def chunks(self, *args: str) -> Iterator[bytes]:
        """A command's output, however long. The command is stopped if the reader leaves."""
        with self._start(args) as process:
            assert process.stdout
            while chunk := process.stdout.read(CHUNK_BYTES):
                yield chunk
            _, stderr = process.communicate()
        if process.returncode:
            raise Output(process.returncode, b"", readable(stderr)).failure(args[0])

    @contextmanager
    def _start(self, args: tuple[str, ...]) -> Iterator["subprocess.Popen[bytes]"]:
        config = _CONFIG | ({} if self.hooks else {"core.hooksPath": os.devnull}) | dict(self.config)
        env = {**_ENVIRONMENT, **self.env, "GIT_CONFIG_COUNT": str(len(config))}
        for number, (key, value) in enumerate(config.items()):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        # GitPython can only add to the environment; env(1) takes away, and then becomes git.
        unset = [
            f"-u{name}"
            for name in list(os.environ)
            if name.startswith("GIT_") and name not in env and not _INHERITED.fullmatch(name)
        ]
        command = [*(["env", *unset] if unset else []), "git", "-C", str(self.folder), *args]
        try:
            # In a session of its own git has no terminal to prompt on, and Ctrl-C cannot cut a merge short.
            handle = Git("/").execute(
                command, as_process=True, istream=subprocess.PIPE, env=env, start_new_session=True, pass_fds=self.locks
            )
        except GitCommandNotFound:
            raise GitError(Phrase("git was not found. Install it, and put it on the panel's PATH.")) from None
        except (OSError, ValueError) as error:
            raise GitError(f"git {args[0]} could not be started: {error}") from error
        assert handle.proc
        with handle.proc as process:
            try:
                yield process
            finally:
                _stop(process)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """End git and its helpers. On SIGTERM it takes its lock files with it."""
    for stop in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(process.pid, stop)
                process.wait(2)


def git_problem() -> str:
    """Why this machine's git will not do, or "" if it will."""
    try:
        version = Runner(Path("/"))("version").text
    except GitError as error:
        return str(error)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        return Phrase(
            "Jaw Web needs git %(oldest)s or newer, and found %(version)s. Upgrade git.",
            oldest=f"{OLDEST_GIT[0]}.{OLDEST_GIT[1]}",
            version=version,
        )
    return ""
