"""A folder in which an agent works, and the panel's private record of it."""

import hashlib
import os
import shutil
import stat
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from jaw_web import folders

from . import files, throwaway
from .bytecode import forget_bytecode
from .config import checkout_config, read_config
from .errors import GitError
from .extras import Extras, matching_files
from .held_back import HeldBack
from .installs import ignore_installs
from .loan import Loan
from .names import PANEL_BRANCHES, inner_path, object_id
from .process import Runner
from .repository import Repository
from .respelling import respell_index
from .runs_index import Pin, Staged, staged_by_the_run
from .staging import stage_everything, untracked_links_outward
from .user_filters import Filters


def _digest(path: Path | str) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]


def _notice_respellings(git: Runner, user_config: dict[str, str]) -> None:
    if user_config.get("core.ignorecase", "").lower() in ("true", "yes", "on", "1"):
        respell_index(git)


@dataclass(frozen=True)
class LeftOut:
    """Edits inside a submodule, which no commit of the repository around it can hold."""

    folder: Path
    repository: Path | None = None  # the user's copy of the submodule; without one they are only in the folder
    branch: str = ""


class Worktree:
    """`git_dir` holds HEAD and the index, and shares the rest with the repository as a linked worktree's does.

    It is not registered there, so `git worktree` neither lists nor prunes it. One ref keeps its commit from `git gc`.
    """

    def __init__(
        self, repository: Repository, folder: Path, git_dir: Path, open_to_runs: Callable[[], Iterable[Path]] = tuple
    ) -> None:
        self.repository = repository
        self.folder = folder.absolute()
        self.git_dir = git_dir.absolute()
        self.left_out: list[LeftOut] = []  # what the last snapshot or switch found
        self.held_back: list[HeldBack] = []  # likewise
        self.not_kept: list[str] = []  # likewise: what the run did in git that no snapshot can hold
        self.edited_copies: list[str] = []
        self._staged = Staged()
        self._open_to_runs = lambda: (self.folder, *open_to_runs())
        self._ref = f"refs/jaw/worktrees/{_digest(self.git_dir)}"
        # While this file exists the folder holds nobody's work. Its text is the rescue commit, if there was one.
        self._switching = self.git_dir / "SWITCHING"
        self._loan = Loan(self.folder, self.git_dir)

    @property
    def head(self) -> str | None:
        """The commit that it was last put on or snapshotted to."""
        return files.read(self.git_dir / "HEAD") or None

    @property
    def exists(self) -> bool:
        """Whether it is ready for work. After an interrupted switch it is not."""
        return self.head is not None and folders.is_folder(self.folder) and not self._switching.exists()

    @property
    def is_orphaned(self) -> bool:
        """Whether the repository has lost the commit that it is on, as a fresh clone at the same path has."""
        head = self.head
        if head is None or files.read(self.repository.common_dir / self._ref) == head:
            return False
        return not self.repository.has_commit(head)

    def switched_since(self, moment: datetime) -> bool:
        stamp = self.git_dir / "SWITCHED"
        return not (self.exists and stamp.exists()) or stamp.stat().st_mtime > moment.timestamp()

    def commit_message(self) -> str:
        """That of the last commit that a run made here since the last switch, if it made one."""
        return throwaway.last_commit_message(self.folder)

    def switch(
        self,
        commit: str,
        *,
        wipe_ignored: bool = False,
        discard: bool = False,
        keep_held_back: bool = False,
        shown_as: str | None = None,
    ) -> str | None:
        """Make the files equal to `commit`. Returns a commit of the unsaved edits, if there were any to rescue.

        `shown_as` is another commit of the same files, which a run is to find as its HEAD.
        """
        object_id(commit)
        with self._turn() as git:
            if commit != self.head:
                self.repository.resolve(commit)
            discard |= self._loan.is_open
            interrupted, saved = self._switching.exists(), self.exists and not discard
            rescue = files.read(self._switching) or None
            if not self.exists:
                self._prepare(commit, rescue)
            git, user_config, filters = self._configured(git)
            if saved:
                _notice_respellings(git, user_config)
                rescue = self._commit_files(git, filters, "Save unfinished work", None)
            files.write(self._switching, rescue or "")
            if rescue:
                self._set_head(rescue)
            if interrupted:
                (self.git_dir / "index").unlink(missing_ok=True)
            extras = Extras(git, self.git_dir)
            untracked = self._staged.untracked if saved else ()  # left here, they would be added again
            if not saved or wipe_ignored or commit != self.head or self.held_back or untracked:
                clean = not (keep_held_back and self.held_back)
                from_head = saved and not (self.held_back and clean)  # a tracked file may be among those held back
                self._check_out(git, commit, extras, from_head=from_head, wipe_ignored=wipe_ignored, clean=clean)
                if untracked and not clean:
                    git("clean", "-fq", "--", *untracked)
                self._forget_fresh_bytecode(git, commit)
                self._set_head(commit)
            throwaway.renew(
                self.repository, self.folder, self.git_dir / "index", shown_as or commit, user_config, filters
            )
            throwaway.hide(self.repository, self.folder, extras.paths)
            for _, pinned, submodule in self._submodules(git):
                if submodule:
                    submodule.switch(pinned, wipe_ignored=wipe_ignored, discard=discard)
            self._loan.close()
            (self.git_dir / "SWITCHED").touch()
            self._switching.unlink()
            return rescue

    def snapshot(self, message: str, *, author: str | None, with_ignored: bool = False, with_bulk: bool = False) -> str:
        """Commit the files on top of `head`, and return the new head: the same one if nothing changed."""
        with self._turn() as git:
            if self.exists and not self._loan.is_open:
                git, user_config, filters = self._configured(git)
                _notice_respellings(git, user_config)
                if commit := self._commit_files(git, filters, message, author, with_ignored, with_bulk):
                    self._set_head(commit)
                self.edited_copies = Extras(git, self.git_dir).edited_copies()
            return self._required_head()

    def inject(self, name: str, text: str) -> bool:
        """Add a file that is committed only if edited. Returns False if the repository or the agent has its own."""
        path = inner_path(name)
        with self._turn() as git:
            Extras(git, self.git_dir).release_edited()
            if not self._claim(git, [path]):
                return False
            with files.create_below(self.folder, path) as file:
                file.write(text.encode(errors="replace"))
            Extras(git, self.git_dir).note_injected(path)
            return True

    def copy_from(self, checkout: Path, globs: Collection[str]) -> list[str]:
        """Copy files such as .env from the user's checkout, never to be committed. Returns those copied."""
        with self._turn() as git:
            paths = self._claim(git, matching_files(checkout, globs))
            for path in paths:
                mode = stat.S_IMODE((checkout / path).stat().st_mode)
                with (checkout / path).open("rb") as source, files.create_below(self.folder, path, mode) as copy:
                    shutil.copyfileobj(source, copy)
            Extras(git, self.git_dir).note_copied(paths)
            return paths

    def after_setup(self) -> None:
        """What the set-up installed or linked, such as node_modules, is nobody's edit. Nor is its change to .env."""
        with self._turn() as git:
            git, extras = self._configured(git)[0], Extras(git, self.git_dir)
            ignore_installs(git)
            extras.adopt(untracked_links_outward(git))
            extras.note_copies_again()
            throwaway.hide(self.repository, self.folder, extras.paths)

    def overlook_installs(self) -> None:
        """For a folder in which the user runs the set-up."""
        with self._turn() as git:
            ignore_installs(self._configured(git)[0])

    def lend(self) -> None:
        """Until the next switch, what is written here is nobody's work: it is never saved."""
        with self._turn(), files.file_errors():
            self._loan.open()

    def take_back(self) -> bool:
        """Before a switch, delete what a borrower added. False if it changed a file that git cannot restore."""
        if not self._loan.is_open:
            return True
        with self._turn() as git, files.file_errors():
            return self.exists and self._loan.undo({*git("ls-files", "-z").fields, *Extras(git, self.git_dir).paths})

    def tracked(self) -> list[str]:
        with self._turn() as git:
            return git("ls-files", "-z").fields

    def leftovers(self) -> list[str]:
        """The changed files and the new ones, ignored or not, but for the panel's own. A new folder ends in a slash."""
        with self._turn() as git:
            git, extras = self._configured(git)[0], Extras(git, self.git_dir).paths
            own = {*extras, *(f"{parent}/" for path in extras for parent in Path(path).parents)}
            listed = git("ls-files", "-z", "--modified", "--others", "--directory", "--no-empty-directory").fields
            return [path for path in listed if path not in own]

    def mentions(self, words: Collection[str]) -> bool:
        """Whether a tracked text file holds one of the words."""
        with self._turn() as git:
            return git("grep", "-qIF", *(f"-e{word}" for word in words), allow=[1]).status == 0

    def remove(self) -> None:
        """Delete the folder and the record. Take a snapshot first, and put it on a branch."""
        with self._turn() as git:
            files.write(self._switching, "")
            with suppress(GitError):  # the repository may be gone already
                for _, _, submodule in self._submodules(git):
                    if submodule:
                        submodule.remove()
                self.repository.update_ref("-d", self._ref)
            folders.delete(self.folder)
            (self.git_dir / "HEAD").unlink(missing_ok=True)
            folders.delete(self.git_dir)

    @contextmanager
    def _turn(self) -> Iterator[Runner]:
        with files.file_errors():
            self.git_dir.mkdir(parents=True, exist_ok=True)
        with files.locked(self.git_dir) as lock, files.watching_for_pipes(self.folder):
            # Every git that works here holds our lock too, so one that left this file is dead.
            (self.git_dir / "index.lock").unlink(missing_ok=True)
            yield Runner(self.folder, {"GIT_DIR": str(self.git_dir), "GIT_WORK_TREE": str(self.folder)}, locks=(lock,))

    def _configured(self, git: Runner) -> tuple[Runner, dict[str, str], Filters]:
        shared, note = str(self.repository.common_dir), self.git_dir / "commondir"
        if files.read(note) != shared:  # the first use, or the repository has moved
            files.write(note, shared)
        user_config = read_config(git)
        filters = Filters(self.repository, user_config, self._open_to_runs)
        return git.using(config=checkout_config(self.repository, user_config) | filters.commands), user_config, filters

    def _prepare(self, commit: str, rescue: str | None) -> None:
        files.write(self._switching, rescue or "")
        if not folders.is_folder(self.folder):
            folders.delete(self.folder)
            self.folder.mkdir(parents=True)
        if not self.head:
            files.write(self.git_dir / "HEAD", commit)  # without one, git does not take it for a git directory

    def _required_head(self) -> str:
        if not (head := self.head):
            raise GitError(f"There is no worktree at {self.folder} yet. Set the workspace up first.")
        return head

    def _set_head(self, commit: str) -> None:
        if commit == self.head == files.read(self.repository.common_dir / self._ref):
            return
        (self.repository.common_dir / f"{self._ref}.lock").unlink(missing_ok=True)
        # The ref's log keeps earlier snapshots within reach, should the caller die before it stores one.
        self.repository.update_ref("--create-reflog", self._ref, commit)
        files.write(self.git_dir / "HEAD", commit)

    def _commit_files(
        self,
        git: Runner,
        filters: Filters,
        message: str,
        author: str | None,
        with_ignored: bool = False,
        with_bulk: bool = False,
    ) -> str | None:
        head, extras = self._required_head(), Extras(git, self.git_dir)
        self._staged = by_the_run = staged_by_the_run(git, head)
        self.not_kept = list(self._move_pins(git, by_the_run.pins))
        self.left_out = list(self._keep_submodule_edits(git, message, author, by_the_run.pins))
        extras.release_edited()
        staged, self.held_back = stage_everything(
            git, head, by_the_run, extras.paths, filters, with_ignored=with_ignored, with_bulk=with_bulk
        )
        for path in sorted(by_the_run.added & extras.paths & extras.copies.keys()):
            self.not_kept.append(f"`{path}` was added to git, but a copied file may hold secrets and is never merged.")
        if branch := throwaway.branch_left_behind(self.folder):
            self.not_kept.append(f"The run left its commits on the branch `{branch}`, and only its files are kept.")
        tree = self._with_what_a_checkout_removed(git, head, git("write-tree").text) if staged else None
        if tree and tree != self.repository.tree_of(head):
            return self.repository.commit_tree(tree, [head], message, author=author)
        if throwaway.has_only_stashed(self.folder, self.git_dir, head):
            self.not_kept.append("The run left its edits in git's stash, and only its files are kept.")
        return None

    def _with_what_a_checkout_removed(self, git: Runner, head: str, tree: str) -> str:
        """A run that checks out `main` has not deleted the work that `main` lacks. The files get it back too."""
        origin = throwaway.checked_out_instead(self.folder)
        if not (origin and self.repository.has_commit(origin)):
            return tree
        merged = self.repository.merge(head, tree, base=self.repository.common_commit(head, origin) or origin).tree
        git("read-tree", "--reset", "-u", merged)
        throwaway.forget_checkouts(self.folder, self.git_dir)
        return merged

    def _check_out(
        self, git: Runner, commit: str, extras: Extras, *, from_head: bool, wipe_ignored: bool, clean: bool
    ) -> None:
        def attempt(*trees: str) -> None:
            if trees != (commit, commit):
                git("read-tree", "--reset", "-u", *trees)
            if not wipe_ignored:
                extras.release_replaced()
            # After the checkout, so that the new commit's .gitignore decides what may stay.
            spared = ["-x"] if wipe_ignored else [f"--exclude={throwaway.ignore_rule(path)}" for path in extras.paths]
            if clean:
                git("clean", "-ffdq", *spared)

        try:
            # Given the tree that the files are known to equal, git visits only those that differ.
            attempt(*([self._required_head()] if from_head else []), commit)
        except GitError:
            folders.make_writable(self.folder)
            attempt(commit)
        if wipe_ignored:
            extras.release_replaced()

    def _forget_fresh_bytecode(self, git: Runner, commit: str) -> None:
        stamp, head = self.git_dir / "SWITCHED", self._required_head()
        if head == commit or not stamp.exists() or time.time() - stamp.stat().st_mtime >= 1:
            return
        try:
            changed = [each.path for each in self.repository.changes(head, commit)]
        except GitError:  # a fresh clone lacks the commit that it was on
            changed = git("ls-files", "-z").fields
        forget_bytecode(self.folder, changed)

    def _claim(self, git: Runner, paths: Collection[str]) -> list[str]:
        self._required_head()
        extras = Extras(git, self.git_dir)
        claimed = extras.claim(paths)
        if claimed:
            throwaway.hide(self.repository, self.folder, extras.paths)
        return claimed

    def _move_pins(self, git: Runner, pins: Mapping[str, Pin]) -> Iterator[str]:
        """Remove and move submodules as the run did. Yields a sentence for each that cannot be."""
        for path, pin in pins.items():
            if not pin.new:
                git("update-index", "--force-remove", "--", path)
            elif not pin.old:
                if f"path = {path}" in map(str.strip, throwaway.plain_file(self.folder, ".gitmodules").splitlines()):
                    yield f"The new submodule `{path}` is stored as plain files, not as a submodule."
            elif self._copy_of_submodule(path, pin.new):
                git("update-index", "--add", "--cacheinfo", "160000", pin.new, path)
            else:
                yield f"The submodule `{path}` stays where it was, since the checkout's copy lacks {pin.new[:10]}."

    def _copy_of_submodule(self, path: str, commit: str) -> Repository | None:
        copies = (Repository(top / path) for top in self.repository.checkouts() if (top / path / ".git").exists())
        return next((copy for copy in copies if copy.has_commit(commit)), None)

    def _keep_submodule_edits(
        self, git: Runner, message: str, author: str | None, pins: Mapping[str, Pin]
    ) -> Iterator[LeftOut]:
        for folder, pinned, submodule in self._submodules(git):
            if submodule is None:
                if files.written_since(folder, self.git_dir / "SWITCHED"):
                    yield LeftOut(folder)
            elif submodule.exists:
                commit, copy = submodule.snapshot(message, author=author), submodule.repository
                yield from submodule.left_out
                moved = pins.get(folder.relative_to(self.folder).as_posix())
                unedited = {pinned, moved.old or pinned} if moved else {pinned}
                if commit not in unedited and copy.tree_of(commit) not in map(copy.tree_of, unedited):
                    branch = f"{PANEL_BRANCHES}edits/{commit[:10]}"
                    if not copy.tip(branch):
                        copy.set_branch(branch, commit)
                    yield LeftOut(folder, copy.path, branch)

    def _submodules(self, git: Runner) -> Iterator[tuple[Path, str, "Worktree | None"]]:
        """Each submodule's folder, the commit it is pinned to, and its worktree if the user has a local copy."""
        if not os.path.lexists(self.folder / ".gitmodules"):
            return
        for record in git("ls-files", "-z", "--stage").fields:
            if not record.startswith("160000 "):
                continue
            details, _, path = record.partition("\t")
            pinned = details.split()[1]
            source = self._copy_of_submodule(path, pinned)
            if files.has_clear_way(self.folder, path):
                folder, git_dir = self.folder / path, self.git_dir / "submodules" / _digest(path)
                yield folder, pinned, _Submodule(source, folder, git_dir, self._open_to_runs) if source else None


class _Submodule(Worktree):
    def _with_what_a_checkout_removed(self, git: Runner, head: str, tree: str) -> str:
        """Here a checkout is meant: it is how a submodule is moved."""
        return tree
