"""A team's branches. Every ref that the panel reads or moves goes through here."""

from django.utils.text import slugify
from django.utils.translation import gettext as _

from tasks_app.board.models import Task
from tasks_app.teams.models import Member, Team
from tasks_app.workspaces.git import GitError, Repository
from tasks_app.workspaces.places import repository_of


class Branches:
    def __init__(self, team: Team, repository: Repository) -> None:
        self.team = team
        self.repository = repository

    def tip(self, branch: str) -> str | None:
        return self.repository.tip(branch)

    def require(self, branch: str) -> str:
        if tip := self.tip(branch):
            return tip
        raise GitError(
            _("The branch “%(branch)s” is gone. Restore it, or change the team's target.") % {"branch": branch}
        )

    def resolve(self, revision: str) -> str:
        return self.repository.resolve(revision)

    def advance(self, branch: str, new: str, old: str | None) -> None:
        """Raises `Moved` unless the branch is still at `old`."""
        if new != old:
            self.repository.advance(branch, new, old)

    def place(self, branch: str, commit: str) -> None:
        if self.tip(branch) != commit:
            self.repository.set_branch(branch, commit)

    def delete(self, branch: str) -> None:
        self.repository.delete_branch(branch)

    def base_of(self, task: Task) -> str:
        """The tip of the branch that a task starts from and lands on. A root's is made when a subtask needs it."""
        if tip := self.tip(task.bound_for):
            return tip
        root = Task.objects.get(pk=task.root_id) if task.root_id else None
        tip = (root.commit or self.base_of(root)) if root else self.require(self.team.target)
        self.advance(task.bound_for, tip, None)
        if root and not root.commit:
            Task.objects.filter(pk=root.pk, commit="").update(base=tip, commit=tip)
        return tip

    def of_member(self, member: Member) -> str:
        return f"{self.team.branch_prefix}member/{slugify(member.name, allow_unicode=True) or member.pk}"

    def keep(self, member: Member, commit: str) -> str:
        """Give a branch of their own to files that belong to no task."""
        branch = f"{self.team.branch_prefix}rescued/{member.pk}-{commit[:8]}"
        self.place(branch, commit)
        return branch


def branches_of(team: Team) -> Branches:
    return Branches(team, repository_of(team))
