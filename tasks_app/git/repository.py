from collections.abc import Callable
from pathlib import Path
from typing import Self

from jaw_web.folders import delete

from .as_user import AsUser
from .branches import Branches
from .diffs import Diffs
from .files import file_errors, locked
from .process import Runner

FIRST_FETCH_SECONDS = 3600


class Repository(Branches, Diffs, AsUser):
    """A checkout, a linked worktree or a bare repository. Constructing one starts no process."""

    @classmethod
    def create_private(cls, path: Path) -> Self:
        """The repository of a team that names none: `main`, with one empty commit. Made on first use."""

        def first_commit(repository: Self) -> None:
            repository.update_ref("refs/heads/main", repository.empty_commit([], "Start"))

        return cls._create(path, first_commit)

    @classmethod
    def mirror(cls, path: Path, url: str) -> Self:
        """A bare copy of a remote's branches. Made and filled on first use; after that, call fetch()."""
        return cls._create(path, lambda new: new.fetch(url, ["*"], seconds=FIRST_FETCH_SECONDS), "--bare")

    @classmethod
    def create_bare(cls, path: Path) -> Self:
        return cls._create(path, lambda _new: None, "--bare")

    def tidy(self) -> None:
        """Pack loose objects if there are many. For the panel's own repositories, where nobody else would."""
        self.git.using(config={"gc.auto": "6700", "gc.autoDetach": "false"})("gc", "--auto", "--quiet")

    @classmethod
    def _create(cls, path: Path, fill: Callable[[Self], None], *options: str) -> Self:
        """Build it under another name, so that a crash leaves no half-made repository at `path`."""
        if not (path / ".git").exists() and not (path / "HEAD").exists():
            with file_errors():
                path.parent.mkdir(parents=True, exist_ok=True)
            with locked(path.parent):
                if not path.exists() or not any(path.iterdir()):
                    draft = path.with_name(f".{path.name}.new")
                    delete(draft)
                    draft.mkdir()
                    Runner(draft)("init", "--quiet", "--template=", "--initial-branch=main", *options)
                    fill(cls(draft))
                    draft.rename(path)
        return cls(path)
