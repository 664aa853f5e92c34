"""Keepers that no row names, as after a restore. They are known by the spool on their command line."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import psutil

STOPPING_SECONDS = 30


def stop_keepers(spools: Collection[Path]) -> None:
    """Have the keepers of these spools end their runs, and wait until they have."""
    folders = {str(spool.absolute()) for spool in spools}
    keepers = [
        process
        for process in psutil.process_iter(["cmdline"])
        if (words := process.info["cmdline"]) and words[-1] in folders and any(__package__ in word for word in words)
    ]
    for keeper in keepers:
        with suppress(psutil.Error):
            keeper.terminate()
    for _ in range(STOPPING_SECONDS * 10):
        if not (keepers := [keeper for keeper in psutil.wait_procs(keepers, 0.1)[1] if _is_at_work(keeper)]):
            return


def _is_at_work(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.status() != psutil.STATUS_ZOMBIE)
    return False
