"""Python trusts a cached module while its source has the same size, and the same time in whole seconds.

So after two switches within a second, a quick check could run the earlier commit's code.
"""

import glob
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from .files import file_errors, has_clear_way


def forget_bytecode(top: Path, changed: Iterable[str]) -> None:
    for source in (PurePosixPath(path) for path in changed if path.endswith(".py")):
        cache = source.parent / "__pycache__"
        if has_clear_way(top, f"{cache}/{source.name}"):
            with file_errors():
                for cached in (top / cache).glob(f"{glob.escape(source.stem)}.*.pyc"):
                    cached.unlink()
