"""Finds the command that a line names, runs it, and turns how it ended into an exit status."""

import os
import sys

from jaw_web.cli import catalog
from jaw_web.cli.call import Call
from jaw_web.cli.failure import BROKEN_PIPE, INTERRUPTED, Failure
from jaw_web.cli.output import note


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        try:
            return _run(sys.argv[1:] if argv is None else argv)
        finally:
            sys.stdout.flush()
    except Failure as failure:
        note(str(failure))
        return failure.status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes stdout once more on its way out, which must not complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE


def _run(argv: list[str]) -> int:
    words, rest = catalog.split(argv)
    if words in catalog.SERVER_COMMANDS:
        from jaw_web.server.main import main as server_main

        return server_main([words, *rest])
    command = catalog.find(words)
    if command is None:
        *group, last = words.split(" ")
        if last == "help":
            return _run([*group, *rest, "--help"])
        from jaw_web.cli.help import explain

        return explain(words, rest)
    return command.run(Call(command.parse(rest))) or 0
