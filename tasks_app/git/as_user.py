"""What is done in the user's name: from their checkout, through their hooks, and without force."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from jaw_web.phrase import Phrase

from .errors import GitError
from .files import file_errors
from .history import History
from .names import branch_ref, object_id, readable
from .process import Output, Runner, without_passwords
from .remotes import Remotes

HOOK_SECONDS = 3600  # a pre-push hook may run a whole test suite
SHOWN_CHARACTERS = 2000


@dataclass(frozen=True)
class Upstream:
    remote: str
    branch: str


class AsUser(History, Remotes):
    def upstream_of(self, branch: str) -> Upstream | None:
        """The remote branch that a branch follows, as the user has set it."""
        fields = "--format=%(upstream:remotename)%00%(upstream:remoteref)"
        remote, _, ref = self.git("for-each-ref", fields, branch_ref(branch)).text.partition("\0")
        return Upstream(remote, ref.removeprefix("refs/heads/")) if remote not in ("", ".") else None

    def is_behind_upstream(self, branch: str) -> bool:
        """As far as the last fetch knows."""
        return "<" in self.git("for-each-ref", "--format=%(upstream:trackshort)", branch_ref(branch)).text

    def commit_as_user(self, tree: str, parents: list[str], message: str) -> str:
        return self.commit_tree(tree, parents, self._through_hook(message), as_user=True)

    def push_as_user(self, remote: str, branch: str, commit: str) -> None:
        if not self._has_hook("pre-push"):
            self.push_lfs(remote, commit)
        options = ("--no-follow-tags", "--recurse-submodules=no", "--quiet")
        refspec = f"{branch_ref(branch)}:{branch_ref(branch)}"
        if self.tip(branch) != object_id(commit):
            raise GitError(Phrase("The branch %(branch)s has moved meanwhile. Try again.", branch=branch))
        pushed = self._with_hooks("push", *options, "--", remote, refspec, allow=range(256), seconds=HOOK_SECONDS)
        if pushed.status:
            raise GitError(Phrase("%(branch)s was not pushed. Git said: %(said)s", branch=branch, said=_said(pushed)))

    @property
    def _with_hooks(self) -> Runner:
        return self.git.with_hooks()

    def _has_hook(self, name: str) -> bool:
        return (self.path / self._with_hooks("rev-parse", "--git-path", f"hooks/{name}").text).is_file()

    def _through_hook(self, message: str) -> str:
        """The message as the user's commit-msg hook leaves it."""
        if self.is_bare:
            return message
        with file_errors(), TemporaryDirectory() as folder:
            file = Path(folder, "COMMIT_EDITMSG")
            file.write_text(f"{message.strip()}\n", encoding="utf-8", errors="replace")
            command = ("hook", "run", "--ignore-missing", "commit-msg", "--", str(file))
            hook = self._with_hooks(*command, allow=range(256), seconds=HOOK_SECONDS)
            if not hook.status:
                return readable(file.read_bytes())
        text = Phrase(
            "Your commit-msg hook refused the message “%(subject)s”. Give another. The hook said: %(said)s",
            subject=message.partition("\n")[0],
            said=_said(hook),
        )
        raise GitError(text)


def _said(output: Output) -> str:
    return without_passwords(f"{readable(output.stdout)}{output.stderr}".strip()[-SHOWN_CHARACTERS:])
