"""Pull requests, through the user's own `gh`. The body is the task's receipt."""

import shutil
import subprocess

from jaw_web.errors import Refused
from jaw_web.phrase import Phrase
from tasks_app.models import Delivery, Task
from tasks_app.state.receipt import receipt_markdown
from tasks_app.workspaces.paths import checkout_of
from tasks_app.workspaces.team_branches import TeamBranches

GH_SECONDS = 60


def require_gh() -> None:
    if not shutil.which("gh"):
        raise Refused(Phrase("Opening a pull request needs GitHub's `gh`. Install it and log in, or push the branch."))


def create(branches: TeamBranches, delivery: Delivery, base: str) -> str:
    """Returns its address."""
    title = _title(branches, delivery)
    command = ["create", f"--head={delivery.branch}", f"--base={base}", f"--title={title}"]
    command += [f"--repo={branches.team.remote}"] * branches.team.is_shared  # a mirror names no remote
    try:
        return _run(branches, delivery, command, title).rpartition("\n")[2]
    except (subprocess.SubprocessError, OSError) as error:
        text = Phrase(
            "%(branch)s is pushed, but `gh` opened no pull request: %(said)s", branch=delivery.branch, said=_said(error)
        )
        raise Refused(text) from None


def update(branches: TeamBranches, delivery: Delivery) -> None:
    """The body names a commit, so it follows the branch."""
    try:
        _run(branches, delivery, ["edit", delivery.url], _title(branches, delivery))
    except (subprocess.SubprocessError, OSError) as error:
        text = Phrase(
            "%(branch)s is pushed, but `gh` did not update the pull request's text: %(said)s",
            branch=delivery.branch,
            said=_said(error),
        )
        raise Refused(text) from None


def _run(branches: TeamBranches, delivery: Delivery, arguments: list[str], title: str) -> str:
    done = subprocess.run(
        ["gh", "pr", *arguments, "--body-file=-"],
        input=receipt_markdown(Task.objects.get(pk=delivery.task_id), title=title),
        cwd=checkout_of(branches.team) or branches.repository.common_dir,
        capture_output=True,
        encoding="utf-8",
        timeout=GH_SECONDS,
        check=True,
    )
    return done.stdout.strip()


def _said(error: Exception) -> str:
    return str(getattr(error, "stderr", None) or error).strip()


def _title(branches: TeamBranches, delivery: Delivery) -> str:
    subject: str = delivery.messages[str(delivery.task_id)].partition("\n")[0]
    return subject or branches.repository.subjects(delivery.commit, 1)[0]
