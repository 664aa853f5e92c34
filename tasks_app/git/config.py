"""The settings under which the panel moves files between git and a folder of its own."""

from .names import readable
from .process import Runner
from .store import Store

# The user's choices for their own checkout that would hide files or edits here.
_PLAIN_CHECKOUT = {
    "core.checkStat": "default",
    "core.ignoreStat": "false",
    "core.safecrlf": "false",
    "core.sparseCheckout": "false",
    "core.splitIndex": "false",
    "core.trustctime": "true",
    "core.untrackedCache": "false",
    "index.sparse": "false",
}


def read_config(git: Runner) -> dict[str, str]:
    records = (readable(record).partition("\n") for record in git("config", "-z", "--list").records)
    return {key: value if has_value else "true" for key, has_value, value in records}


def checkout_config(store: Store, user_config: dict[str, str]) -> dict[str, str]:
    """Switch off every content filter but LFS, and keep that one to the objects already on this machine.

    A filter runs in the folder, unconfined. `Filters` gives a worktree those that can be run safely.
    """
    config = _PLAIN_CHECKOUT | {"lfs.url": store.common_dir.as_uri(), "lfs.skipDownloadErrors": "true"}
    for driver in {key.rpartition(".")[0] for key in user_config if key.startswith("filter.")} - {"filter.lfs"}:
        steps = {f"{driver}.{step}" for step in ("clean", "smudge", "process")}
        config |= dict.fromkeys(steps & user_config.keys(), "")  # even an empty `process` would outrank the other two
        config[f"{driver}.required"] = "false"
    return config
