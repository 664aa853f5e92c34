#!/usr/bin/env python
"""Django's command line. `serve` and `worker` are the commands of the same name under `jaw`."""

import os
import sys


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "jaw_web.settings")
    if sys.argv[1:2] in (["serve"], ["worker"]):
        from jaw_web.server.main import main as run_server_command

        sys.exit(run_server_command(sys.argv[1:]))

    from django.core.management import execute_from_command_line

    execute_from_command_line(sys.argv)


if __name__ == "__main__":
    main()
