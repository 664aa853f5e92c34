"""The trash folder, for files that may be the only copy of some work. The panel never empties it."""

from pathlib import Path

from django.conf import settings
from django.utils import timezone

from jaw_web.access.caller import PANEL
from jaw_web.db import writing
from jaw_web.phrase import Phrase
from tasks_app.git import Repository, file_errors
from tasks_app.models import Member
from tasks_app.state.messages import post
from tasks_app.workspaces.paths import member_folder, worktree_in


def to_trash(folder: Path, name: str) -> str:
    place = Path(settings.JAW_HOME) / "trash" / f"{name}-{timezone.now():%Y%m%d-%H%M%S-%f}-{folder.name}"
    with file_errors():
        place.parent.mkdir(exist_ok=True)
        return str(folder.rename(place))


def trash_orphaned_worktree(repository: Repository, member: Member) -> None:
    """Git can neither save nor switch a worktree whose commit it has lost. Call with the worktree's lock."""
    if not worktree_in(repository, member_folder(member)).is_orphaned:
        return
    with writing():
        member.turns.filter(unsaved=True).update(unsaved=False)
    text = Phrase(
        "The worktree of %(name)s was on a commit that is no longer in the repository. Its files are in `%(folder)s`.",
        name=member.name,
        folder=to_trash(member_folder(member), member.team.slug),
    )
    with writing():
        post(member.team, PANEL.name, None, text)
