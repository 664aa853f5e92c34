"""Who is asking. Every action takes one, whichever interface the request came through."""

from dataclasses import dataclass

from jaw_web.errors import Forbidden


@dataclass(frozen=True)
class Caller:
    name: str
    run_id: int | None = None

    @property
    def is_owner(self) -> bool:
        """A logged-in person or the boss token, as opposed to an agent with its run's token."""
        return self.run_id is None

    def require_owner(self, deed: str) -> None:
        if not self.is_owner:
            raise Forbidden(f"Only the owner may {deed}. Ask with a message to `user`.")


OWNER = Caller("user")
PANEL = Caller("panel")
