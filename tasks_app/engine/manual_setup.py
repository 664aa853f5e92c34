"""A turn that someone asks for by hand, and waits for."""

from asgiref.sync import async_to_sync
from django.conf import settings
from django.utils.translation import gettext as _

from employees.models import Host, RunStatus
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.live.waiting import wait_until
from tasks_app.engine.gate_results import output_of
from tasks_app.models import Member, Purpose, Turn
from tasks_app.state.capacity import Capacity


def run_setup(member: Member) -> None:
    """Run the team's set-up in a member's worktree, confined like any other, if it is due."""
    team = member.team
    with writing():
        host = Host.objects.filter(name=member.host or settings.JAW_HOST_NAME).first()
        if host is None or member.turns.filter(open=True).exists():
            return  # its own run sees to that
        turn = Capacity().open_turn(team, host, member=member, purpose=Purpose.SETUP)
    closed = Turn.objects.filter(pk=turn.pk, open=False).select_related("setup")
    ended = async_to_sync(wait_until)(team.topic, closed.first, team.check_timeout + 30)
    if ended is None or (ended.setup and ended.setup.status != RunStatus.FINISHED):
        said = f"{ended.setup.error} {output_of(ended.setup)[-600:]}" if ended and ended.setup else ""
        raise Refused(_("The worktree is there, but the team's set-up failed. %(said)s") % {"said": said})
