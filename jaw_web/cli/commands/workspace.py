"""`jaw team workspace`."""

from jaw_web.cli.call import Call
from jaw_web.cli.command import TEAM, arg, command

MEMBER = arg("--agent", "NAME", "the member (inside a run, the caller by default)")


@command(
    "team workspace setup",
    "Make a member's worktree, and print its path.",
    TEAM,
    arg("agent", "NAME", "the member; a new name is seated as an external one"),
)
def setup(call: Call) -> None:
    call.relay("POST", "/teams/{team}/workspace/setup", lambda made: made["path"])


@command("team workspace checkpoint", "Commit the files of a member's worktree to its branch.", TEAM, MEMBER)
def checkpoint(call: Call) -> None:
    call.relay("POST", "/teams/{team}/workspace/checkpoint", lambda kept: _moved(kept["branch"], kept["commit"]))


@command(
    "team workspace merge",
    "Merge a member's files into a branch, past every gate.",
    TEAM,
    MEMBER,
    arg("--target", "BRANCH", "default: the team's target"),
)
def merge(call: Call) -> None:
    call.relay("POST", "/teams/{team}/workspace/merge", lambda merged: _moved(merged["target"], merged["commit"]))


def _moved(branch: str, commit: str) -> str:
    return f"{branch} is now at {commit[:10]}."
