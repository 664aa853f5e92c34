"""What commits hold, and how they differ."""

import hashlib
import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from .config import checkout_config, read_config
from .errors import FileTooLarge, GitError, NoSuchFile
from .files import file_errors
from .names import inner_path, object_id, readable
from .process import Runner
from .store import Store

Status = Literal["added", "modified", "deleted", "renamed"]
_STATUSES: dict[bytes, Status] = {b"A": "added", b"D": "deleted", b"R": "renamed"}
_ABSENT, _EXECUTABLE, _LINK = "000000", "100755", "120000"

# Finding edited renames is quadratic, hence the cap. Exact ones are found at any size.
_DIFF = ("diff-tree", "-r", "--find-renames", "-l400", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")

# Only the outer markers, with their labels: "=======" alone also underlines a heading.
_MARKER = "^(<{7}|>{7}) [^ ]"


@dataclass(frozen=True)
class Change:
    path: str
    old_path: str  # the same as path, unless the file was renamed
    status: Status
    added: int
    removed: int
    binary: bool
    old_mode: str = field(default="", compare=False)
    mode: str = field(default="", compare=False)

    @property
    def is_link(self) -> bool:
        return self.mode == _LINK

    @property
    def is_no_longer_a_link(self) -> bool:
        return self.old_mode == _LINK and self.mode not in (_LINK, _ABSENT)

    @property
    def becomes_executable(self) -> bool:
        return self.mode == _EXECUTABLE != self.old_mode

    @property
    def is_no_longer_executable(self) -> bool:
        return self.old_mode == _EXECUTABLE and self.mode not in (_EXECUTABLE, _ABSENT)


@dataclass(frozen=True)
class _Entry:
    old_blob: str
    new_blob: str
    status: Status
    old_path: str
    path: str
    modes: tuple[str, str]


def _parse(records: list[bytes]) -> tuple[list[_Entry], Iterator[bytes]]:
    """Split the output of `--raw -z` into its entries and the records that follow them."""
    entries, at = [], 0
    while at < len(records) and records[at].startswith(b":"):
        old_mode, mode, old_blob, new_blob, letter = records[at][1:].split()
        status = _STATUSES.get(letter[:1], "modified")
        last = at + (2 if status == "renamed" else 1)
        paths = readable(records[at + 1]), readable(records[last])
        entries.append(_Entry(old_blob.decode(), new_blob.decode(), status, *paths, (old_mode.decode(), mode.decode())))
        at = last + 1
    return entries, iter(records[at:])


class Diffs(Store):
    def changes(self, base: str, commit: str) -> list[Change]:
        output = self.git(*_DIFF, "-z", "--raw", "--numstat", object_id(base), object_id(commit), "--")
        entries, counts = _parse(output.records)
        changes = []
        for entry in entries:
            added, removed, name = next(counts).split(b"\t", 2)
            if not name:  # a rename, whose two names follow
                next(counts), next(counts)
            binary = added == b"-"
            lines = (0, 0) if binary else (int(added), int(removed))
            changes.append(Change(entry.path, entry.old_path, entry.status, *lines, binary, *entry.modes))
        return changes

    def patch(self, base: str, commit: str, *, paths: Sequence[str] = (), limit: int) -> str:
        """A unified diff of at most `limit` bytes, and a last line that says so if it was cut."""
        scope = [object_id(base), object_id(commit), "--", *(inner_path(path) for path in paths)]
        text = self.git.first_bytes(limit + 1, *_DIFF, "--patch", *scope)
        if len(text) <= limit:
            return readable(text)
        whole_lines = text[: text.rfind(b"\n", 0, limit) + 1]
        return f"{readable(whole_lines)}[The diff is cut here: it is longer than {limit:,} bytes.]\n"

    def conflict_markers(self, base: str, commit: str) -> list[str]:
        """The files that have more conflict markers than they had."""
        suspects = ("-z", "--raw", "--text", f"-G{_MARKER}", "--diff-filter=d")
        entries, _ = _parse(self.git(*_DIFF, *suspects, object_id(base), object_id(commit), "--").records)
        return [entry.path for entry in entries if self._markers(entry.new_blob) > self._markers(entry.old_blob)]

    def read_file(self, commit: str, path: str, *, limit: int) -> bytes:
        name = f"{object_id(commit)}:{inner_path(path)}"
        try:
            content = self.git.first_bytes(limit + 1, "cat-file", "blob", name)
        except GitError as error:
            raise NoSuchFile(f"There is no file {path} in commit {commit[:10]}.") from error
        if len(content) > limit:
            raise FileTooLarge(f"{path} is larger than {limit:,} bytes. Read it from commit {commit[:10]} with git.")
        return content

    def stream_file(self, commit: str, path: str) -> tuple[int, Iterator[bytes]]:
        """A file's size, and its content piece by piece."""
        listing = ("ls-tree", "--full-tree", "--long", "-z", object_id(commit), "--", inner_path(path))
        match self.git(*listing).text.partition("\t")[0].split():
            case [_mode, "blob", blob, size]:
                return int(size), self.git.chunks("cat-file", "blob", blob)
        raise NoSuchFile(f"There is no file {path} in commit {commit[:10]}.")

    def export(self, commit: str, folder: Path) -> None:
        """Write a commit's files into a folder. A symbolic link becomes a file that holds its target's name."""
        config = checkout_config(self, read_config(self.git)) | {"core.symlinks": "false"}
        with file_errors(), TemporaryDirectory() as scratch:
            folder.mkdir(parents=True, exist_ok=True)
            env = {**self.git.env, "GIT_WORK_TREE": str(folder.resolve()), "GIT_INDEX_FILE": f"{scratch}/index"}
            Runner(folder, env, config)("read-tree", "--reset", "-u", object_id(commit))

    def fingerprint(self, commit: str, names: Collection[str], pattern: re.Pattern[bytes] | None = None) -> str:
        """A hash that changes when any file does whose path ends in one of these names, or holds the pattern."""
        endings = tuple(os.fsencode(before + name) for name in names for before in "\t/")
        entries = self.git("ls-tree", "-r", "-z", "--full-tree", object_id(commit)).records
        chosen = (entry for entry in entries if entry.endswith(endings) or (pattern and pattern.search(entry)))
        return hashlib.sha256(b"\0".join(chosen)).hexdigest()

    def _markers(self, blob: str) -> int:
        if not blob.strip("0"):  # the file did not exist
            return 0
        return len(re.findall(_MARKER.encode(), self.git("cat-file", "blob", blob).stdout, re.MULTILINE))
