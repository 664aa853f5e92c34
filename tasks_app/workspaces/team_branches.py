"""A team's branches. Every ref that the panel reads or moves goes through here."""

from django.db.models import Q
from django.utils.text import slugify

from jaw_web.db import writing
from jaw_web.phrase import Phrase
from tasks_app.git import GitError, Moved, Repository
from tasks_app.models import Member, Task, Team, Turn
from tasks_app.state.landings import unmerged_landings
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.origins import origin_of
from tasks_app.workspaces.paths import local_repository

EARLIER_TIP = "Hold an earlier tip of the integration branch"
EARLIER_TIPS_REF = "earlier"


class TeamBranches:
    """Those of a team whose repository is on this host."""

    def __init__(self, team: Team, repository: Repository) -> None:
        self.team = team
        self.repository = repository

    def tip(self, branch: str) -> str | None:
        return self.repository.tip(branch)

    def require(self, branch: str) -> str:
        if tip := self.tip(branch):
            return tip
        raise GitError(
            Phrase("The branch “%(branch)s” is gone. Restore it, or change the team's target.", branch=branch)
        )

    def resolve(self, revision: str) -> str:
        return self.repository.resolve(revision)

    def advance(self, branch: str, new: str, old: str | None) -> None:
        """Raises `Moved` unless the branch is still at `old`."""
        if new != old:
            self._move(branch, new, old)
            self.note_tip(branch, new)

    def place(self, branch: str, commit: str) -> None:
        if self.tip(branch) != commit:
            self.repository.set_branch(branch, commit)
        self.note_tip(branch, commit)

    def note_tip(self, branch: str, commit: str) -> None:
        """Remember where the panel leaves the integration branch, so that a move by anyone else is noticed."""
        if branch == self.team.integration:
            with writing():
                Team.objects.filter(pk=self.team.pk).update(last_integration=commit)

    def keep_earlier_tip(self, commit: str) -> None:
        """The integration branch is about to leave this line of commits, which a restore may have to go through."""
        link = self._link(self._keeper_of_earlier_tips(), commit, EARLIER_TIP)
        self.repository.update_ref(self.team.kept_refs + EARLIER_TIPS_REF, link)

    def earlier_tips(self) -> list[str]:
        return self.repository.last_parents(self._keeper_of_earlier_tips(), EARLIER_TIP)

    def delete(self, branch: str) -> None:
        self.repository.delete_branch(branch)

    def pin_commit(self, commit: str) -> None:
        """Let every host find a commit that is on no branch. Call it before a row names the commit."""

    def keep_reachable(self, commit: str) -> None:
        """Keep `git gc` from a commit that rows still name, and that is about to be on no branch."""
        self.repository.update_ref(self.team.kept_refs + commit, commit)

    def obtain(self, *commits: str) -> None:
        """Make sure of commits that a row names, which another host may have made."""

    def base_of(self, task: Task) -> str:
        """The tip of the branch that a task starts from and lands on. A root's is made when a subtask needs it."""
        if tip := self.tip(task.bound_for):
            return tip
        if task.root_id is None and unmerged_landings(self.team).exists():
            raise GitError(Phrase("The branch “%(branch)s” is gone. A retry rebuilds it.", branch=task.bound_for))
        root = Task.objects.get(pk=task.root_id) if task.root_id else None
        tip = (root.commit or self.base_of(root)) if root else self.require(self.team.target)
        self.advance(task.bound_for, tip, None)
        if root and not root.commit:
            with writing():
                Task.objects.filter(pk=root.pk, commit="").update(base=tip, commit=tip)
        return tip

    def of_member(self, member: Member) -> str:
        return f"{self.team.branch_prefix}member/{slugify(member.name, allow_unicode=True) or member.pk}"

    def rescue(self, member: Member, commit: str) -> str:
        """Give a branch of their own to files that belong to no task."""
        branch = f"{self.team.branch_prefix}rescued/{member.pk}-{commit[:8]}"
        self.place(branch, commit)
        return branch

    def _move(self, branch: str, new: str, old: str | None) -> None:
        self.repository.advance(branch, new, old)

    def _keeper_of_earlier_tips(self) -> str | None:
        return self.repository.ref(self.team.kept_refs + EARLIER_TIPS_REF)

    def _link(self, chain: str | None, commit: str, message: str) -> str:
        """One ref keeps any number of commits from `git gc`, as the last parents of a chain of empty ones."""
        return self.repository.empty_commit([chain, commit] if chain else [commit], message)


class SharedTeamBranches(TeamBranches):
    """Those of a shared team. Taking `git_lock` updates the mirror, and a branch moves at the origin first."""

    def __init__(self, team: Team, turn: Turn | None) -> None:
        self._origin, self._turn = origin_of(team), turn
        super().__init__(team, self._origin.mirror())

    def place(self, branch: str, commit: str) -> None:
        with git_lock(self.team):
            if (old := self.tip(branch)) and not self.repository.is_ancestor(old, commit):
                self.pin_commit(old)  # tasks started from it, or landed on it
            if commit != old:
                self._push(branch, commit, old)
            self.note_tip(branch, commit)

    def delete(self, branch: str) -> None:
        with git_lock(self.team):
            if old := self.tip(branch):
                self._push(branch, None, old)

    def pin_commit(self, commit: str) -> None:
        self._pin(commit, "Hold commits that tasks name")

    def keep_earlier_tip(self, commit: str) -> None:
        self._pin(commit, EARLIER_TIP)

    def keep_reachable(self, commit: str) -> None:
        self.pin_commit(commit)

    def obtain(self, *commits: str) -> None:
        if not all(map(self.repository.has_commit, filter(None, set(commits)))):
            with git_lock(self.team):
                pass

    def _move(self, branch: str, new: str, old: str | None) -> None:
        with git_lock(self.team):
            self._push(branch, new, old)

    def _keeper_of_earlier_tips(self) -> str | None:
        return self.tip(self.team.pins_branch)

    def _pin(self, commit: str, message: str) -> None:
        with git_lock(self.team):
            old = self.tip(self.team.pins_branch)
            self._push(self.team.pins_branch, self._link(old, commit, message), old)

    def _push(self, branch: str, new: str | None, old: str | None) -> None:
        if self._turn and not Turn.objects.filter(Q(open=True) | Q(unsaved=True), pk=self._turn.pk).exists():
            raise Moved(Phrase("The task was taken from this worker while it was lost."))
        self._origin.push(branch, new, old)
        self.repository.set_branches({branch: new})


def branches_of(team: Team, turn: Turn | None = None) -> TeamBranches:
    """Given the turn on whose behalf they are moved, they refuse to once it has been taken from this host."""
    return SharedTeamBranches(team, turn) if team.is_shared else TeamBranches(team, local_repository(team))


def repository_with(task: Task) -> Repository:
    """For reading a task's change, in any process."""
    branches = branches_of(task.team)
    branches.obtain(task.base, task.commit)
    return branches.repository
