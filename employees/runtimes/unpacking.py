"""One copy, for all members, of a CLI that unpacks itself before it starts."""

import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from jaw_web.folders import delete

TIMEOUT_SECONDS = 60
OLD_VERSION_SECONDS = 86_400  # a run may still be using it

_one_at_a_time = threading.Lock()


def unpack(argv: Sequence[str], env: Mapping[str, str], folder: Path, versions: str) -> bool:
    """Have the CLI fill a folder that runs can only read. False if it did not.

    `argv` prints its version, and `versions` is the pattern of the folders that are named after one. It is run before
    every launch, since nothing else shows that a version manager now starts another version.
    """
    with _one_at_a_time, suppress(OSError, subprocess.SubprocessError):
        folder.mkdir(parents=True, exist_ok=True)
        said = subprocess.check_output(
            argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=TIMEOUT_SECONDS
        )
        words = {word.rstrip(".") for word in said.decode(errors="replace").split()}
        found = list(folder.glob(versions))
        current = [each for each in found if each.name in words]
        for each in found:
            if each in current:
                each.touch()
            elif time.time() - each.stat().st_mtime > OLD_VERSION_SECONDS:
                delete(each)
        return bool(current)
    return False
