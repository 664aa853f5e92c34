"""The .git that a run sees. The panel writes it, and reads a few files of it, but never runs git there."""

import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from jaw_web import limits
from jaw_web.folders import delete, is_folder

from .files import create_below, has_clear_way, read, write
from .history import PANEL_EMAIL, PANEL_NAME
from .names import is_inside, readable
from .store import Store
from .user_filters import Filters

# The settings that decide whether a file counts as changed, so that the run's git agrees with the panel's.
_SHARED = re.compile(
    r"core\.(autocrlf|eol|excludesfile|filemode|ignorecase|precomposeunicode|symlinks)|filter\.lfs\.\w+"
    r"|extensions\.objectformat|user\.(name|email)"
)
MESSAGE_BYTES = 16_384
_SCISSORS = "# ------------------------ >8 ------------------------"  # `git commit --verbose` puts the diff below it
_BRANCH = "work"  # on a detached HEAD, `git switch -` fails and scripts find no branch name
_SPARE_BRANCH = "jaw/work"  # for a user whose own branch is in the way
_HEAD_LOG = ".git/logs/HEAD"
_MOVE = re.compile(r"(?m)^([0-9a-f]{40,64}) ([0-9a-f]{40,64}) [^\t\n]*\t(.*)$")
_INDEX_STAMP = "runs-index-written"
_START = "runs-start"
_DEFAULTS = {
    "core.repositoryformatversion": "1",
    "core.bare": "false",
    "core.logallrefupdates": "true",
    "core.fsmonitor": "false",
    "commit.gpgsign": "false",
    "tag.gpgsign": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "user.name": PANEL_NAME,
    "user.email": PANEL_EMAIL,
}


@dataclass(frozen=True)
class Start:
    commit: str
    time: int  # in nanoseconds, just after its files were written


@dataclass(frozen=True)
class _Ref:
    name: str
    target: str
    follows: str = ""  # the ref that a symbolic one, such as origin/HEAD, stands for
    upstream: str = ""
    is_checked_out: bool = False


def renew(store: Store, folder: Path, index: Path, commit: str, user_config: dict[str, str], filters: Filters) -> None:
    """Replace folder/.git with a repository that is at `commit` and borrows the store's objects."""
    settings = _DEFAULTS | {key: value for key, value in user_config.items() if _SHARED.fullmatch(key)}
    settings |= filters.commands  # else `git restore` would leave a file encrypted
    refs = _users_refs(store)
    is_taken = any(f"{ref.name}/".startswith(f"refs/heads/{_BRANCH}/") for ref in refs)
    branch = _SPARE_BRANCH if is_taken else _BRANCH
    refs.append(_Ref(f"refs/heads/{branch}", commit, upstream="".join(r.upstream for r in refs if r.is_checked_out)))
    settings |= _upstreams(refs)
    contents = {
        "HEAD": f"ref: refs/heads/{branch}",
        **{ref.name: f"ref: {ref.follows}" for ref in refs if ref.follows},
        "config": "\n".join(_config_entry(key, value) for key, value in settings.items()),
        "objects/info/alternates": str(store.common_dir / "objects"),
        "packed-refs": "\n".join(f"{ref.target} {ref.name}" for ref in refs if not ref.follows),
        "shallow": read(store.common_dir / "shallow"),
        "info/attributes": read(store.common_dir / "info/attributes"),
    }
    delete(folder / ".git")
    for name, text in contents.items():
        if text:
            _put(folder, name, text)
    (folder / ".git/refs").mkdir(exist_ok=True)
    with index.open("rb") as source, create_below(folder, ".git/index") as copy:
        shutil.copyfileobj(source, copy)
        copy.flush()
        # git compares the index's age with the files' to know which of them it must read again.
        written = index.stat().st_mtime_ns
        os.utime(copy.fileno(), ns=(written, written))
    write(index.with_name(_INDEX_STAMP), str(written))
    write(index.with_name(_START), commit)


def copy_changed_index(folder: Path, copy: Path) -> int | None:
    """When the run wrote its index, if it did. That of a repository that it made anew says nothing."""
    index, name = folder / ".git/index", ".git/objects/info/alternates"
    if not (has_clear_way(folder, name) and (folder / name).exists() and index.is_file()) or index.is_symlink():
        return None
    found = index.stat()
    if read(copy.with_name(_INDEX_STAMP)) == str(found.st_mtime_ns) or found.st_size > limits.NEW_BYTES:
        return None
    copy.unlink(missing_ok=True)
    shutil.copyfile(index, copy, follow_symlinks=False)
    return None if copy.is_symlink() else found.st_mtime_ns


def _users_refs(store: Store) -> list[_Ref]:
    """Builds take their version from tags, and tools such as turbo compare with `main` or `origin/main`."""
    scopes = ["refs/tags", "refs/remotes", *_branch_scopes(store)]
    listing = store.git("for-each-ref", "--format=%(refname):%(objectname):%(symref):%(upstream):%(HEAD)", *scopes)
    rows = (line.split(":") for line in listing.text.split("\n") if line and not line.startswith("refs/heads/jaw/"))
    refs = {name: _Ref(name, target, follows, upstream, mark == "*") for name, target, follows, upstream, mark in rows}
    if store.is_bare:  # a mirror keeps the remote's branches as its own
        for name, ref in list(refs.items()):
            remote = name.replace("refs/heads/", "refs/remotes/origin/", 1)
            refs.setdefault(remote, _Ref(remote, ref.target))
    return [*refs.values()]


def _upstreams(refs: Iterable[_Ref]) -> dict[str, str]:
    """For `@{upstream}`. The remote `.` is the repository itself, so there is still nowhere to push to."""
    branches = {ref.name.removeprefix("refs/heads/"): ref.upstream for ref in refs if ref.upstream}
    return {
        f"branch.{branch}.{key}": value
        for branch, upstream in branches.items()
        for key, value in (("remote", "."), ("merge", upstream))
    }


def _branch_scopes(store: Store) -> list[str]:
    """All but the panel's own branches, which may be thousands that git would read one by one."""
    heads = store.common_dir / "refs/heads"
    if not is_folder(heads):  # a reftable
        return ["refs/heads"]
    packed = re.findall(r"(?m) refs/heads/([^/\n]+)", read(store.common_dir / "packed-refs"))
    return [f"refs/heads/{name}" for name in {*(each.name for each in heads.iterdir()), *packed} - {"jaw"}]


def hide(store: Store, folder: Path, paths: Iterable[str]) -> None:
    """Keep the panel's own files out of the run's `git status`, along with those that the user excludes."""
    name = ".git/info/exclude"
    if is_folder(folder / ".git") and has_clear_way(folder, name) and not is_folder(folder / name):
        _put(folder, "info/exclude", "\n".join([read(store.common_dir / "info/exclude"), *map(ignore_rule, paths)]))


def ignore_hooks_of_the_project(folder: Path) -> None:
    """For a folder that the user works in. A relative `core.hooksPath` of theirs would lead into an agent's files."""
    _put(folder, "config", "\n".join([read(folder / ".git/config"), _config_entry("core.hookspath", ".git/hooks")]))


def has_own_objects(folder: Path) -> bool:
    """Whether anything was committed, staged or stashed there."""
    return any(each.is_file() and each.parent.name != "info" for each in folder.glob(".git/objects/*/*"))


def ignore_rule(path: str) -> str:
    return "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path).replace("\n", "?")


def _put(folder: Path, name: str, text: str) -> None:
    with create_below(folder, f".git/{name}") as file:
        file.write(os.fsencode(f"{text}\n"))


def _config_entry(key: str, value: str) -> str:
    section, _, name = key.rpartition(".")
    section, _, subsection = section.partition(".")
    header = f"{section} {_quoted(subsection)}" if subsection else section
    return f"[{header}]\n\t{name} = {_quoted(value)}"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def last_commit_message(folder: Path) -> str:
    """What the run last gave `git commit`."""
    text = plain_file(folder, ".git/COMMIT_EDITMSG", MESSAGE_BYTES).partition(_SCISSORS)[0]
    return re.sub(r"(?m)^#([ \t].*)?$\n?", "", text).strip()


def checked_out_instead(folder: Path) -> str | None:
    """The commit that the files descend from, if the run has left its own for another branch, a tag or an old one."""
    if not (moves := _moves(folder)):
        return None
    start = origin = moves[0][0]
    origins = {start: start}
    for _old, new, how in moves:
        if how.startswith("checkout:"):
            origin = origins.get(new, new)
        elif origins.get(new) == start or how.startswith((f"merge {_BRANCH}:", f"merge {_SPARE_BRANCH}:")):
            origin = start
        origins[new] = origin
    return None if origin == start else origin


def start_if_only_built_on(folder: Path, git_dir: Path) -> Start | None:
    """None if the run has been on any commit but that one and its own."""
    own = {commit := read(git_dir / _START)}
    for _old, new, how in _moves(folder):
        if how.startswith("commit"):
            own.add(new)
        elif new not in own:
            return None
    return Start(commit, (git_dir / _START).stat().st_mtime_ns) if commit else None


def branch_left_behind(folder: Path) -> str | None:
    """The branch that holds the run's last commit, if the run then checked out something else and stayed there."""
    moves = [move for move in _moves(folder) if move[0] != move[1]]
    made = [number for number, (_, _, how) in enumerate(moves) if not how.startswith("checkout:")]
    if not made or not moves[made[-1]][2].startswith("commit") or (commit := moves[made[-1]][1]) == moves[-1][1]:
        return None
    left = re.match(r"checkout: moving from (\S+) to ", moves[made[-1] + 1][2])
    is_kept = left and is_inside(left[1]) and plain_file(folder, f".git/refs/heads/{left[1]}", 100).strip() == commit
    return left[1] if left and is_kept else None


def has_only_stashed(folder: Path, git_dir: Path, saved: str) -> bool:
    """`saved` is the commit of its files. Beside other work, a stash is more likely a spare copy."""
    return read(git_dir / _START) == saved and bool(plain_file(folder, ".git/refs/stash", 1))


def _moves(folder: Path) -> list[tuple[str, str, str]]:
    """HEAD's log: the commits before and after each move, and what made it."""
    return _MOVE.findall(plain_file(folder, _HEAD_LOG))


def forget_checkouts(folder: Path, git_dir: Path) -> None:
    (git_dir / _START).unlink(missing_ok=True)
    if has_clear_way(folder, _HEAD_LOG):
        delete(folder / _HEAD_LOG)


def plain_file(folder: Path, name: str, most_bytes: int = limits.MB) -> str:
    """Read as a plain file, since no git is ever run in this repository."""
    if not has_clear_way(folder, name) or (folder / name).is_symlink() or not (folder / name).is_file():
        return ""
    with suppress(OSError), (folder / name).open("rb") as file:
        return readable(file.read(most_bytes)).replace("\0", "")
    return ""
