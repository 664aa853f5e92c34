"""The files and flags of a launch. A run can write to its folders, so nothing found in them is trusted."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from employees.runtimes.base import Request
from employees.runtimes.fields import Fields
from jaw_web.errors import Invalid
from jaw_web.limits import KB, MB

ARGUMENT_BYTES = 100 * KB  # Linux refuses an argument of 128 KB
AT_PATH = re.compile(r"""(?<!\\)@("[^"\n]*"|[^\s,;!?()\[\]{}"'`]+)""")
STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/|,(?=\s*[}\]])', re.DOTALL)


def option(flag: str, value: str) -> list[str]:
    """One argument, so that a value that starts with a dash stays a value. None for an empty value."""
    return [f"{flag}={value}"] if value else []


def list_item(path: Path) -> str:
    """A path for a setting that the CLI cuts at commas, with no way to quote one."""
    if "," in str(path):
        raise Invalid(f"This CLI cannot be given {path}, which holds a comma. Use a folder whose path has none.")
    return str(path)


def split_command(command: str) -> list[str]:
    try:
        argv = shlex.split(command)
    except ValueError as error:
        raise Invalid(
            f"The employee's command cannot be read ({error}). Correct it in the employee's settings."
        ) from error
    if not argv:
        raise Invalid("This runtime needs a program to run. Give the employee a command.")
    return argv


def user_path(request: Request, default: str, variable: str = "") -> Path:
    """The place that a variable of the run names, else `default` under its home."""
    return Path(request.env.get(variable) or Path(request.env.get("HOME") or Path.home(), default))


def is_on(value: object) -> bool:
    return str(value).lower() in ("1", "true", "yes", "on")


def cloud_logins(request: Request, *clouds: str) -> tuple[Path, ...]:
    """The credentials of the clouds through which a CLI is set to reach its models."""
    stores = {
        "aws": user_path(request, ".aws"),
        "azure": user_path(request, ".azure", "AZURE_CONFIG_DIR"),
        "google": user_path(request, ".config/gcloud", "CLOUDSDK_CONFIG"),
    }
    return tuple(stores[cloud] for cloud in clouds)


def keychains(request: Request) -> tuple[Path, ...]:
    """On macOS, a CLI that keeps its login in the keychain saves a renewed one by writing there."""
    return (user_path(request, "Library/Keychains"),) if sys.platform == "darwin" else ()


def made(*folders: Path) -> tuple[Path, ...]:
    """Confinement can only allow folders that exist."""
    for folder in folders:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folders


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def real_folder(path: Path) -> Path:
    """Make a folder, in place of any link or file that an earlier run left there."""
    if path.is_symlink() or not path.is_dir():
        remove(path)
    return made(path)[0]


def write(path: Path, text: str) -> Path:
    """Write a new file, never through a link."""
    remove(path)
    with path.open("x", encoding="utf-8", errors="replace") as file:
        file.write(text)
    return path


def read(path: Path) -> str:
    """The start of a plain file; nothing for one that is missing, unreadable, or a pipe that would block."""
    try:
        if not path.is_file():
            return ""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(4 * MB)
    except OSError:
        return ""


def read_settings(path: Path) -> Fields:
    """JSON with comments and trailing commas, as the CLIs accept in their settings."""
    text = read(path)
    for _ in ("comments", "the commas that they hid"):
        text = STRING_OR_COMMENT.sub(lambda found: found[1] or "", text)
    return Fields.loads(text)


def without_mentions(text: str, cwd: Path) -> str:
    """Some CLIs inline the file after an @. A backslash stops that but stays in the text, so use it sparingly."""

    def defuse(found: re.Match[str]) -> str:
        name = re.sub(r"(:|#L)\d+(-\d+)?$", "", found[1].strip('"').rstrip("."))
        return f"\\{found[0]}" if name.startswith("~/") or (name and os.path.lexists(cwd / name)) else found[0]

    return AT_PATH.sub(defuse, text)


def prompt_argument(request: Request) -> str:
    """The prompt for a CLI that takes it as an argument. A long one travels in a file."""
    text = request.whole_prompt.replace("\x00", "")
    if len(text.encode(errors="replace")) <= ARGUMENT_BYTES:
        return text
    return f"Your task is in the file {write(request.run_dir / 'task.md', text)}. Read all of it, then carry it out."
