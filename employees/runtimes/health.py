"""What can be learnt of a runtime without spending anything: for `jaw doctor` and the runtimes page."""

import fnmatch
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass

from employees.runtimes.base import Runtime
from jaw_web.phrase import Phrase

TIMEOUT_SECONDS = 10
VERSION = re.compile(r"\d+\.\d+[\w.+-]*\w|\d+\.\d")


@dataclass(frozen=True)
class Health:
    installed: bool
    path: str = ""
    version: str = ""
    logged_in: bool | None = None  # None where the CLI cannot tell
    advice: str = ""  # empty when there is nothing to do


def inspect_runtime(runtime: Runtime) -> Health:
    """Runs the CLI up to twice, so this takes seconds."""
    if not runtime.binary:
        return Health(installed=True)
    path = shutil.which(runtime.binary)
    if not path:
        return Health(installed=False, advice=runtime.install_hint)
    status, output = _ask(path, "--version")
    if status != 0:
        values = {"program": runtime.binary, "hint": runtime.install_hint}
        if status is None:
            return Health(True, path, advice=Phrase("`%(program)s --version` did not answer. %(hint)s", **values))
        broken = Phrase("`%(program)s --version` exited with status %(code)s. %(hint)s", code=status, **values)
        return Health(True, path, advice=broken)
    version = VERSION.search(output)
    logged_in = None
    if runtime.login_check and (status := _ask(path, *runtime.login_check)[0]) is not None:
        logged_in = None if status and _has_key(runtime) else not status
    advice = runtime.login_hint if logged_in is False else ""
    return Health(True, path, version[0] if version else "", logged_in, advice)


def _has_key(runtime: Runtime) -> bool:
    """A key in the environment may serve a provider of which the CLI's own check knows nothing."""
    keys = [name for name in os.environ if name.endswith(("_KEY", "_TOKEN"))]
    return any(fnmatch.filter(keys, pattern) for pattern in runtime.secrets)


def _ask(*argv: str) -> tuple[int | None, str]:
    # An empty folder has no project settings to run. A file, unlike a pipe, is not held open by a child left behind.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+", errors="replace") as output:
        try:
            done = subprocess.run(
                argv,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired):
            return None, ""
        output.seek(0)
        return done.returncode, output.read(1000)
