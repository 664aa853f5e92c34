"""What a machine can confine a run with."""

from dataclasses import dataclass

from employees.keeper.daemon.wire import ABSTRACT_SOCKETS_VERSION, SOCKETS_VERSION


@dataclass(frozen=True)
class Means:
    landlock: int = 0  # its version; without it, macOS's sandbox is meant
    view: bool = False  # a mount namespace, in which the run sees only what it may use

    @property
    def name(self) -> str:
        """As a run's row and its badge have it."""
        if not self.landlock:
            return "sandbox-exec"
        if self.view:
            return "landlock+mounts"
        return "landlock+sockets" if self.shuts_every_socket else "landlock"

    @property
    def shuts_every_socket(self) -> bool:
        """Without this, a view shuts those in hidden folders, and those that are there when the run starts."""
        return self.landlock >= SOCKETS_VERSION

    @property
    def shuts_abstract_sockets(self) -> bool:
        return self.landlock >= ABSTRACT_SOCKETS_VERSION
