"""Reading the `JAW_*` variables. A bad value is refused by name, and is never repeated if it may be a secret."""

import errno
import os
import secrets
import stat
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import tzlocal
from django.core.exceptions import ImproperlyConfigured

from jaw_web import home


def text(name: str) -> str:
    return os.environ.get(name, "").strip()


def number(name: str, default: int, minimum: int = 1) -> int:
    value = text(name) or str(default)
    if not value.isdecimal() or int(value) < minimum:
        raise ImproperlyConfigured(f"{name} is {value!r}. Set it to a whole number of at least {minimum}.")
    return int(value)


def language(name: str, known: tuple[str, ...]) -> str:
    """By default that of the system's locale, else the first."""
    if text(name) and text(name).lower() not in known:
        raise ImproperlyConfigured(f"{name} is {text(name)!r}. Set it to one of: {', '.join(known)}.")
    chosen = (text(name) or text("LC_ALL") or text("LC_MESSAGES") or text("LANG"))[:2].lower()
    return chosen if chosen in known else known[0]


def folders(name: str) -> list[Path]:
    paths = [Path(entry).expanduser() for entry in text(name).split(os.pathsep) if entry]
    if not all(path.is_absolute() for path in paths):
        raise ImproperlyConfigured(f"{name} is {text(name)!r}. Give whole paths, separated by colons.")
    return paths


def origin(name: str) -> str:
    """A web address in the form of a browser's Origin header, or "" when the variable is not set."""
    if not text(name):
        return ""
    address = urlsplit(text(name).lower())
    if address.scheme not in ("http", "https") or not address.hostname or address.path.strip("/") or address.username:
        raise ImproperlyConfigured(f"{name} must be an address with no path, such as https://jaw.example.com.")
    default_port = ":443" if address.scheme == "https" else ":80"
    return f"{address.scheme}://{address.netloc.removesuffix(default_port)}"


def private_data_folder() -> Path:
    folder = Path(home.data_folder())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if folder.stat().st_mode & stat.S_ISVTX or folder == folder.parent:
            raise PermissionError(errno.EPERM, "it is shared with other users, and the panel would close it to them")
        folder.chmod(0o700)
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {folder} cannot be used: {error.strerror}. Set JAW_HOME to a folder of your own."
        ) from error
    return folder


def stored_secret(file_name: str) -> str:
    """The secret in this file of the data folder, generated on first use."""
    secret = home.read(file_name)
    if secret is None:
        secret = secrets.token_hex(32)
        home.write(file_name, secret)
    return secret


def sqlite_database(path: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": str(path),
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA journal_size_limit=67108864",
        },
        # On disk, since threads that share an in-memory database lock differently from the real thing.
        "TEST": {"NAME": str(path.with_name("test.sqlite3"))},
    }


def postgresql_database(name: str) -> dict[str, Any]:
    import environ

    if urlsplit(text(name)).scheme not in ("postgres", "postgresql"):
        raise ImproperlyConfigured(f"{name} must look like postgresql://USER:PASSWORD@HOST/DATABASE.")
    database: dict[str, Any] = environ.Env.db_url_config(text(name))
    database["OPTIONS"] = {
        "connect_timeout": 5,
        # A machine that vanishes mid-transaction must not keep the write lock from the others.
        "options": "-c idle_in_transaction_session_timeout=60s",
        **database.get("OPTIONS", {}),
    }
    return {**database, "CONN_HEALTH_CHECKS": True, "DISABLE_SERVER_SIDE_CURSORS": True}


def time_zone() -> str:
    """The machine's zone. Django exports its setting as TZ, so any other would shift the clock of every agent."""
    try:
        return tzlocal.get_localzone_name() or "UTC"
    except (LookupError, ValueError):
        return "UTC"
