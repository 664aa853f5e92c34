"""How a command ends when it does not succeed."""

FAILED = 1
USAGE = 2
NO_PANEL = 3
TIMED_OUT = 124
INTERRUPTED = 130
BROKEN_PIPE = 141


class Failure(Exception):
    """The message goes to stderr. It names the cause and the next step."""

    def __init__(self, message: str, status: int = FAILED) -> None:
        super().__init__(message)
        self.status = status


class Unreachable(Failure):
    """No whole answer came. `sent` says whether the panel may have acted on the request all the same."""

    def __init__(self, message: str, *, sent: bool) -> None:
        super().__init__(message, NO_PANEL)
        self.sent = sent
