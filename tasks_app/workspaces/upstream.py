"""What the remote has. A push builds on that, so that it publishes none of the user's own unpushed commits."""

from dataclasses import dataclass

from jaw_web.errors import Refused
from jaw_web.phrase import Phrase
from tasks_app.workspaces.team_branches import TeamBranches


@dataclass(frozen=True)
class RemoteView:
    name: str  # or its URL
    base_branch: str  # the one that the team's target follows
    base: str
    tip: str | None  # of the branch that is to be pushed
    note: str  # says so if `base` is not the target's tip


def remote_for(branches: TeamBranches) -> str | None:
    """Where a delivery is pushed: the team's remote, else that of the target's upstream, else origin."""
    team, repository = branches.team, branches.repository
    upstream = None if team.remote else repository.upstream_of(team.target)
    return team.remote or (upstream.remote if upstream else "origin" if "origin" in repository.remote_urls() else None)


def look_at_remote(branches: TeamBranches, branch: str) -> RemoteView:
    repository, target = branches.repository, branches.team.target
    remote = remote_for(branches)
    if remote is None:
        raise Refused(
            Phrase("To push, add a remote named origin to the repository, or set one in the team's settings.")
        )
    heads, upstream, ours = repository.heads_at(remote), repository.upstream_of(target), branches.require(target)
    if not heads.branches.keys() - {branch}:
        note = Phrase("The remote was empty, so the push has the history of %(target)s too.", target=target)
        return RemoteView(remote, target, ours, _fetched(branches, remote, branch, heads.branches.get(branch)), note)
    followed = upstream.branch if upstream and upstream.remote == remote else target
    base_branch = followed if followed in heads.branches else heads.default
    if base_branch is None or base_branch not in heads.branches:
        raise Refused(Phrase("The remote has no branch “%(branch)s”. Push it, or name another.", branch=followed))
    base = heads.branches[base_branch]
    _fetched(branches, remote, base_branch, base)
    tip = _fetched(branches, remote, branch, heads.branches.get(branch))
    return RemoteView(remote, base_branch, base, tip, _difference(branches, ours, base, base_branch))


def _fetched(branches: TeamBranches, remote: str, branch: str, commit: str | None) -> str | None:
    if commit and not branches.repository.has_commit(commit):
        branches.repository.fetch_commits(remote, branch)
    return commit


def _difference(branches: TeamBranches, ours: str, theirs: str, base_branch: str) -> str:
    names = {"target": branches.team.target, "branch": base_branch}
    if ours == theirs:
        return ""
    if branches.repository.is_ancestor(ours, theirs):
        return Phrase(
            "Your %(target)s is behind the remote's %(branch)s, so the branch starts from the remote's.", **names
        )
    return Phrase(
        "Your %(target)s has commits that the remote's %(branch)s lacks. The branch starts from the remote's, "
        "and leaves them out.",
        **names,
    )
