"""Who is asking. Every action takes one, whichever interface the request came through."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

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
            raise Forbidden(_("Only the owner may %(deed)s. Ask with a message to `user`.") % {"deed": deed})


OWNER = Caller("user")
PANEL = Caller("panel")
RESERVED_NAMES = (OWNER.name, PANEL.name)  # no employee or member may pass for these
