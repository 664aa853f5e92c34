"""The folders, beside the worktree, that a CLI's own file tools must be allowed into."""

from pathlib import Path

from employees.runtimes.base import Request

NAMED_BY = ("JAW_ATTACHMENTS", "JAW_EVIDENCE")


def given_folders(request: Request) -> tuple[Path, ...]:
    named = (Path(request.env[name]) for name in NAMED_BY if request.env.get(name))
    return tuple(dict.fromkeys([*request.writable, *named]))
