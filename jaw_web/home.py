"""The data folder, and the two files in it through which the `jaw` command finds the panel.

Every `jaw` call imports this module, so it uses `os` alone: `pathlib` would add milliseconds to each.
"""

import os

DEFAULT_PORT = 3457
BOSS_TOKEN_FILE = "boss-token"
PANEL_URL_FILE = "panel-url"


def data_folder() -> str:
    return os.path.realpath(os.path.expanduser(os.environ.get("JAW_HOME") or "~/.jaw"))


def read_boss_token() -> str | None:
    return os.environ.get("JAW_BOSS_TOKEN") or read(BOSS_TOKEN_FILE)


def read_panel_url() -> str | None:
    """Where the panel last listened. The file outlives the panel, so that a waiting command rides out a restart."""
    return read(PANEL_URL_FILE)


def read(name: str) -> str | None:
    try:
        with open(os.path.join(data_folder(), name), encoding="utf-8-sig") as file:
            return file.read().strip() or None
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return None


def write(name: str, text: str) -> None:
    """Store a file that only its owner can read. No reader ever sees half of it."""
    path = os.path.join(data_folder(), name)
    draft = f"{path}.{os.getpid()}"
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as file:
        file.write(text + "\n")
    os.replace(draft, path)
