"""An employee that prints Claude Code's stream format at a set rate, so that events take the real parser's path."""

import sys
from pathlib import Path

from benchmarks.rig import Rig

NAME = "Talker"


def install(rig: Rig, *, events: int, per_second: int = 0) -> Path:
    """Returns the file whose creation starts a paced talker. Without a rate, it talks at once and flat out."""
    go = rig.panel.root / "go"
    script = Path(__file__).with_name("talking.py")
    program = rig.panel.bin / "claude"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S "{script}" {events} {per_second} "{go}"\n')
    program.chmod(0o755)
    rig.panel.restart()  # a host looks for its runtimes when it starts
    rig.jaw("employee", "add", NAME, "--runtime", "claude")
    return go
