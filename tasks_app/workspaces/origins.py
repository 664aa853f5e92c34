"""Where a shared team's branches really are. Each process works on a mirror, and the origin decides every race."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from jaw_web import limits
from jaw_web.db import writing
from jaw_web.live.publish import publish
from jaw_web.phrase import Phrase
from tasks_app.git import GitError, Moved, Repository, Unreachable
from tasks_app.models import NO_REASON, Push, Status, Team
from tasks_app.state.events import needs_changed
from tasks_app.state.wait_reasons import unreachable_why
from tasks_app.workspaces.paths import PRIVATE_TARGET, mirror_folder

LARGEST_PACK_BYTES = 200 * limits.MB


class GitOrigin:
    """The team's remote."""

    def __init__(self, team: Team) -> None:
        self.team = team

    def mirror(self) -> Repository:
        folder = mirror_folder(self.team)
        if folder.exists():
            return Repository(folder)
        with self._reaching():
            return Repository.mirror(folder, self.team.remote)

    def pull(self) -> None:
        mirror = self.mirror()
        try:
            with self._reaching():
                mirror.fetch(self.team.remote, ["*"], prune=True)
        except GitError:
            mirror.clear_stale_locks()  # one that a power cut left would fail every later try too
            raise

    def push(self, branch: str, new: str | None, old: str | None) -> None:
        """Raises `Moved` unless the branch is at `old`. None stands for no branch."""
        with self._reaching():
            self.mirror().push(self.team.remote, branch, new, expected=old)

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except Unreachable as error:
            self._note(str(error))
            raise
        self._note("")

    def _note(self, trouble: str) -> None:
        """The turns stay open and try again, so it falls to their cards to say why nothing moves."""
        team = Team.objects.filter(pk=self.team.pk)
        if not trouble and team.filter(remote_trouble="").exists():
            return
        why = unreachable_why(trouble) if trouble else NO_REASON
        at_work = self.team.tasks.filter(status=Status.IN_PROGRESS).exclude(reason=why.reason)
        with writing():
            cards = at_work.update(reason=why.reason, detail=why.detail)
            if team.exclude(remote_trouble=trouble).update(remote_trouble=trouble) or cards:
                publish(self.team.topic, {"kind": "tasks"})
                needs_changed()


class DatabaseOrigin:
    """A cluster's hosts share no disk, so there a private repository is kept in the database."""

    def __init__(self, team: Team) -> None:
        self.team = team

    def mirror(self) -> Repository:
        return Repository.create_bare(mirror_folder(self.team))

    def pull(self) -> None:
        mirror = self.mirror()
        note = mirror.path / "last-push"
        last = int(note.read_text() or 0) if note.exists() else 0
        if not last and not self.team.pushes.exists():
            with suppress(Moved):
                self.push(PRIVATE_TARGET, mirror.empty_commit([], "Start"), None)
        news = list(self.team.pushes.filter(pk__gt=last).order_by("id").values_list("id", "branch", "commit"))
        if not news:
            return
        packs = self.team.pushes.filter(pk__gt=last, pk__lte=news[-1][0], pack__isnull=False).order_by("id")
        for push_id in list(packs.values_list("id", flat=True)):  # one in memory at a time
            mirror.unpack(bytes(Push.objects.get(pk=push_id).pack or b""))
        mirror.set_branches({branch: commit or None for _id, branch, commit in news})
        note.write_text(str(news[-1][0]))

    def push(self, branch: str, new: str | None, old: str | None) -> None:
        pack = self.mirror().pack(new) if new else None
        if pack and len(pack) > LARGEST_PACK_BYTES:
            raise GitError(
                Phrase(
                    "A private repository in a cluster takes %(size)s MB at a time. Use a team with a remote for this.",
                    size=LARGEST_PACK_BYTES // limits.MB,
                )
            )
        with writing():
            tip = self.team.pushes.filter(branch=branch).order_by("id").values_list("commit", flat=True).last()
            if (tip or None) != old:
                raise Moved(Phrase("The branch %(branch)s has moved meanwhile. Try again.", branch=branch))
            Push.objects.create(team=self.team, branch=branch, commit=new or "", pack=pack)


def origin_of(team: Team) -> GitOrigin | DatabaseOrigin:
    return DatabaseOrigin(team) if team.private else GitOrigin(team)
