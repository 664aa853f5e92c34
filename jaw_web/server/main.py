"""The commands that work on the data folder and the database directly, and so need Django."""

import argparse
import gc
import getpass
import importlib.util
import json
import os
import re
import socket
import sys
from collections.abc import Callable
from pathlib import Path

from jaw_web.errors import Invalid, Refused
from jaw_web.home import DEFAULT_PORT, data_folder


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    if options.command == "serve":
        gc.disable()  # until it is ready: start-up makes little garbage, but enough objects to set off many passes
    return reporting_refusals(lambda: options.run(options))


def reporting_refusals(command: Callable[[], None]) -> int:
    """Set Django up and run a command. Returns its exit status."""
    import django
    from django.conf import settings
    from django.core.exceptions import ImproperlyConfigured
    from django.db import DatabaseError

    # Not `setdefault`: the user's shell may be set up for a Django project of their own.
    os.environ["DJANGO_SETTINGS_MODULE"] = "jaw_web.settings"
    try:
        _require_cluster_extra()
        django.setup()
        command()
    except (Refused, ImproperlyConfigured) as refusal:
        print(refusal, file=sys.stderr)
    except DatabaseError as error:
        from jaw_web.logs import without_secrets

        advice = (
            "Check JAW_DATABASE_URL, and that PostgreSQL is running."
            if os.environ.get("JAW_DATABASE_URL")
            else f"Check the free space in {settings.JAW_HOME}; if the file is damaged, use `jaw restore`."
        )
        print(without_secrets(f"The database cannot be used: {str(error).strip()}\n{advice}"), file=sys.stderr)
    except OSError as error:
        from jaw_web.shortages import is_disk_full

        if not is_disk_full(error):
            raise
        print(f"The disk is full. Free some space for {data_folder()}, and try again.", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    else:
        return 0
    return 1


def _require_cluster_extra() -> None:
    for variable, library in (("JAW_DATABASE_URL", "psycopg"), ("JAW_REDIS_URL", "channels_redis")):
        if os.environ.get(variable) and importlib.util.find_spec(library) is None:
            raise Refused(f"{variable} needs {library}. In a checkout of Jaw Web, run: pip install '.[cluster]'")


def _serve(options: argparse.Namespace) -> None:
    from jaw_web.server.serve import serve

    serve(options.host, options.port, open_browser=not options.no_browser, as_json=options.json)


def _worker(options: argparse.Namespace) -> None:
    from jaw_web.server.worker import run_alone

    run_alone(options.name, as_json=options.json)


def _backup(options: argparse.Namespace) -> None:
    from jaw_web.server.backups import back_up

    path = back_up(options.file).resolve()
    _report(options, {"path": str(path)}, f"The database is copied to {path}.")


def _restore(options: argparse.Namespace) -> None:
    from jaw_web.server.restore import restore

    replaced = restore(options.file)
    sentence = f"Restored {options.file}." + (f" The database it replaced is in {replaced}." if replaced else "")
    _report(options, {"restored": str(options.file), "replaced": replaced and str(replaced)}, sentence)


def _user(options: argparse.Namespace) -> None:
    from jaw_web.access import users
    from jaw_web.server import schema

    if schema.applied_migrations() != schema.known_migrations():
        raise Refused("The database is not set up for this version. Start `jaw serve` once, then try again.")
    if options.action == "list":
        _report(options, [{"name": name} for name in users.names()], "\n".join(users.names()))
    elif options.action == "remove":
        users.remove(options.name)
        _report(options, {"name": options.name}, f"{options.name} can no longer log in.")
    else:
        change = users.add if options.action == "add" else users.set_password
        name = change(options.name, _read_password()).username
        _report(options, {"name": name}, f"{name} can now log in with that password.")


def _read_password() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.buffer.readline().decode("utf-8-sig", errors="replace").rstrip("\r\n")
    password = getpass.getpass("Password: ")
    if password != getpass.getpass("Once more: "):
        raise Invalid("The two passwords differ. Try again.")
    return password


def _report(options: argparse.Namespace, value: object, sentence: str) -> None:
    print(json.dumps(value, ensure_ascii=False) if options.json else sentence)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535")
    return int(text)


def _worker_name(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", text):
        raise argparse.ArgumentTypeError("a name has up to 64 letters, digits, dots, hyphens and underscores")
    return text


def _parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--json", action="store_true", help="print one JSON value")
    shared.add_argument("--port", type=_port, default=DEFAULT_PORT, help="the panel's port; 0 takes any free one")

    parser = argparse.ArgumentParser(prog="jaw")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, run: Callable[[argparse.Namespace], None], about: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, parents=[shared], description=about)
        subparser.set_defaults(run=run)
        return subparser

    serve = command("serve", _serve, "Start the panel.")
    serve.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    serve.add_argument("--no-browser", action="store_true", help="print the login link without opening it")

    worker = command("worker", _worker, "Run agents on this machine for a cluster.")
    worker.add_argument("--name", type=_worker_name, default=socket.gethostname(), help="default: the host name")

    backup = command("backup", _backup, "Copy the SQLite database. The panel may be running.")
    backup.add_argument("file", nargs="?", type=Path, help="default: a new file in the data folder's backups/")

    restore = command("restore", _restore, "Restore a backup: in place, or into the empty JAW_DATABASE_URL.")
    restore.add_argument("file", type=Path)

    user = commands.add_parser("user", description="Manage who logs in with a password.")
    user.set_defaults(run=_user)
    actions = user.add_subparsers(dest="action", required=True)
    actions.add_parser("list", parents=[shared], help="list the users")
    for action, about in (("add", "add a user"), ("password", "set a password"), ("remove", "remove a user")):
        actions.add_parser(action, parents=[shared], help=about).add_argument("name")
    return parser
