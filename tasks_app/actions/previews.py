"""Starting, awaiting and stopping a task's preview."""

import shlex

from django.conf import settings
from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from jaw_web.access.preview_hosts import is_on_loopback
from jaw_web.address import panel_url
from jaw_web.errors import Refused
from jaw_web.live.waiting import wait_until
from jaw_web.phrase import Phrase, joined
from tasks_app.engine.previews import registry
from tasks_app.engine.previews.preview import State
from tasks_app.models import Reason, Task, Team
from tasks_app.state.previews import why_no_preview
from tasks_app.workspaces.paths import checkout_of
from tasks_app.workspaces.preview_commands import likely_previews

STOPPING_SECONDS = 20


def previewed(caller: Caller, task: Task) -> Task:
    """The task whose preview is meant. An attempt that has won goes on as its contest."""
    caller.require_owner(_("use previews"))
    return task.contest if task.contest and task.reason == Reason.WON else task


def start(caller: Caller, task: Task) -> Task:
    """Returns at once. One that runs already goes on, and one that has failed tries again."""
    task = previewed(caller, task)
    if objection := why_no_preview(task):
        raise Refused(joined(" ", objection, "" if task.team.preview or settings.JAW_CLUSTER else _advice(task.team)))
    if not is_on_loopback(panel_url()):
        raise Refused(_("Previews open on localhost, where this panel does not listen. Serve it on every address."))
    registry.start(task)
    return task


def stop(caller: Caller, task: Task) -> Task:
    """Returns once its processes and its files are gone."""
    task = previewed(caller, task)
    if preview := registry.find(task.pk):
        preview.stop(Phrase("It was stopped on request."))
        preview.wait_for_its_end(STOPPING_SECONDS)
    return task


async def await_answer(task: Task, seconds: float) -> None:
    """Wait until it is no longer starting."""

    def has_settled() -> bool | None:
        preview = registry.find(task.pk)
        return preview is None or preview.status.state != State.STARTING or None

    await wait_until(Team(pk=task.team_id).topic, has_settled, seconds)


def _advice(team: Team) -> str:
    checkout = checkout_of(team)
    likely = likely_previews(checkout / team.workdir, team.setup) if checkout else []
    command = shlex.join(["jaw", "team", "edit", team.name, "--preview", likely[0] if likely else "CMD"])
    return Phrase("Give it one that serves on $JAW_PORT: %(command)s", command=command)
