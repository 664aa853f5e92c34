"""Moving branches, also those that the user has checked out."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from jaw_web.phrase import Phrase

from .errors import InTheWay, Moved
from .files import locked
from .history import History, panel_identity
from .names import PANEL_BRANCHES, branch_ref, object_id
from .store import WorkingTree

STALE_LOCK_SECONDS = 60
FILES_NAMED = 10


def _remove_if_stale(lock: Path) -> None:
    with suppress(OSError):
        if time.time() - lock.stat().st_mtime > STALE_LOCK_SECONDS:
            lock.unlink()


class Branches(History):
    def set_branch(self, branch: str, commit: str) -> None:
        if self.tip(branch) == object_id(commit):
            return
        if holder := self._holder(branch):
            with locked(holder.git_dir):
                self._fast_forward(holder, branch, commit, self.tip(branch))
        else:
            self._clear_stale_lock(branch)
            self.update_ref(branch_ref(branch), commit)

    def advance(self, branch: str, new: str, old: str | None) -> None:
        """Move a branch only if it is still at `old`; None means that it must not exist yet."""
        object_id(new)
        if holder := self._holder(branch):
            with locked(holder.git_dir):
                self._expect(branch, old)
                if new != old:
                    self._fast_forward(holder, branch, new, old)
            return
        self._clear_stale_lock(branch)
        git = self.git.using(env=panel_identity())
        output = git("update-ref", "-m", "jaw", branch_ref(branch), new, object_id(old) if old else "", allow=[1, 128])
        if output.status:
            self._expect(branch, old)
            raise output.failure("update-ref")

    def delete_branch(self, branch: str) -> None:
        """Delete a branch, unless the user has it checked out."""
        if self.tip(branch) and not self._holder(branch):
            self._clear_stale_lock(branch)
            self.update_ref("-d", branch_ref(branch))

    def set_branches(self, tips: Mapping[str, str | None]) -> None:
        """In a bare repository, where nobody has one checked out. None deletes."""
        lines = []
        for branch, tip in tips.items():
            ref = branch_ref(branch)
            self._clear_stale_lock(branch)
            lines.append(f"update {ref} {object_id(tip)}\n" if tip else f"delete {ref}\n")
        self.git.using(env=panel_identity())("update-ref", "--stdin", stdin=os.fsencode("".join(lines)))

    def clear_stale_locks(self) -> None:
        """In a mirror, where every ref is the panel's."""
        for lock in (self.common_dir / "packed-refs.lock", *self.common_dir.glob("refs/**/*.lock")):
            _remove_if_stale(lock)

    def delete_refs(self, prefix: str) -> None:
        if commands := self.git("for-each-ref", "--format=delete %(refname)", prefix).stdout:
            self.git.using(env=panel_identity())("update-ref", "--stdin", stdin=commands)

    def update_ref(self, *args: str) -> None:
        self.git.using(env=panel_identity())("update-ref", "-m", "jaw", *args)

    def _holder(self, branch: str) -> WorkingTree | None:
        branch_ref(branch)
        return next((tree for tree in self._working_trees() if tree.holds(branch)), None)

    def _expect(self, branch: str, commit: str | None) -> None:
        if self.tip(branch) != commit:
            raise Moved(f"The branch {branch} has moved meanwhile. Try again from its new tip.")

    def _clear_stale_lock(self, branch: str) -> None:
        """git holds a ref's lock for milliseconds. One that a crash left on the panel's branch would stay for ever."""
        if branch.startswith(PANEL_BRANCHES):
            _remove_if_stale(self.common_dir / f"{branch_ref(branch)}.lock")

    def _fast_forward(self, holder: WorkingTree, branch: str, new: str, old: str | None) -> None:
        where = {"branch": branch, "folder": holder.root}
        if operation := holder.unfinished:
            raise InTheWay(
                Phrase(
                    "%(branch)s is checked out in %(folder)s, where a %(operation)s is in progress. "
                    "Finish or abort it.",
                    **where,
                    operation=operation,
                )
            )
        if old and not self.is_ancestor(old, new):
            raise InTheWay(
                Phrase(
                    "%(branch)s is checked out in %(folder)s, and cannot be fast-forwarded. "
                    "Switch that checkout to another branch.",
                    **where,
                )
            )
        git = holder.git.using(env=panel_identity(), config={f"branch.{branch}.mergeOptions": ""})
        # Without --no-overwrite-ignore, git would silently replace an ignored file such as .env.
        options = ("--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-verify-signatures", "--quiet")
        output = git("merge", *options, new, allow=[1, 2, 128])
        if not output.status:
            return
        self._expect(branch, old)
        if files := [line[1:] for line in output.stderr.split("\n") if line.startswith("\t")]:
            more = f" and {len(files) - FILES_NAMED} more" if len(files) > FILES_NAMED else ""
            named = ", ".join(files[:FILES_NAMED]) + more
            raise InTheWay(
                Phrase(
                    "%(branch)s is checked out in %(folder)s, and uncommitted work is in the way: %(files)s. "
                    "Commit, stash or move it.",
                    **where,
                    files=named,
                ),
                files,
            )
        if "unmerged files" in output.stderr:
            raise InTheWay(
                Phrase(
                    "%(branch)s is checked out in %(folder)s, which has unresolved conflicts. Resolve them.", **where
                )
            )
        if "index.lock" in output.stderr:
            lock = holder.git_dir / "index.lock"
            raise InTheWay(
                Phrase(
                    "%(branch)s is checked out in %(folder)s, where another git command is at work. "
                    "If none is, delete %(lock)s.",
                    **where,
                    lock=lock,
                )
            )
        raise output.failure("merge")
