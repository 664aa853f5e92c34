"""Opening and updating pull requests, through the user's own `gh`. The body is the task's receipt."""

import re
import shutil

from jaw_web.errors import Refused
from jaw_web.phrase import Phrase
from tasks_app.models import Delivery, Task
from tasks_app.state.pull_requests import source_issues
from tasks_app.state.receipt import receipt_markdown
from tasks_app.workspaces import gh
from tasks_app.workspaces.paths import checkout_of
from tasks_app.workspaces.team_branches import TeamBranches


def require_gh() -> None:
    if not shutil.which("gh"):
        raise Refused(Phrase("Opening a pull request needs GitHub's `gh`. Install it and log in, or push the branch."))


def create(branches: TeamBranches, delivery: Delivery, base: str) -> str:
    """Returns its address. One that the branch has already, as after a crash or a restore, is taken over."""
    title = _title(branches, delivery)
    command = ["create", f"--head={delivery.branch}", f"--base={base}", f"--title={title}"]
    try:
        return _run(branches, delivery, command, title).rpartition("\n")[2]
    except gh.GhFailed as error:
        if existing := re.search(r"already exists:\s+(https?://\S+)", str(error)):
            return existing[1]
        text = Phrase(
            "%(branch)s is pushed, but `gh` opened no pull request: %(said)s", branch=delivery.branch, said=error
        )
        raise Refused(text) from None


def update(branches: TeamBranches, delivery: Delivery) -> None:
    """The body names a commit, so it follows the branch."""
    try:
        _run(branches, delivery, ["edit", delivery.url], _title(branches, delivery))
    except gh.GhFailed as error:
        text = Phrase(
            "%(branch)s is pushed, but `gh` did not update the pull request's text: %(said)s",
            branch=delivery.branch,
            said=error,
        )
        raise Refused(text) from None


def run_for(branches: TeamBranches, *arguments: str, stdin: str = "", seconds: float = gh.GH_SECONDS) -> str:
    """`gh` finds the repository from a checkout's remotes. A mirror names none, so there it is told."""
    team = branches.team
    repository = [f"--repo={team.remote}"] * team.is_shared
    folder = checkout_of(team) or branches.repository.common_dir
    return gh.run(*arguments, *repository, stdin=stdin, cwd=folder, seconds=seconds)


def _run(branches: TeamBranches, delivery: Delivery, arguments: list[str], title: str) -> str:
    body = receipt_markdown(Task.objects.get(pk=delivery.task_id), title=title)
    links = "".join(f"\nFor {url}\n" for url, _address in source_issues([delivery.task_id, *delivery.carried]))
    return run_for(branches, "pr", *arguments, "--body-file=-", stdin=body + links)


def _title(branches: TeamBranches, delivery: Delivery) -> str:
    subject: str = delivery.messages[str(delivery.task_id)].partition("\n")[0]
    return subject or branches.repository.subjects(delivery.commit, 1)[0]
