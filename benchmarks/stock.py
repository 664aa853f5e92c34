"""What the libraries' documented ways would cost, wherever the panel goes round them."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from benchmarks.figures import Figure
from tests.support.download_server import DOWNLOAD_MB, megabytes_sent_to_a_stalled_client
from tests.support.programs import CHECKOUT

PYTHON = "import django; django.setup(); from benchmarks import stock_trials; stock_trials.{}()"


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="jaw-bench-") as home:
        env = {"HOME": home, "DJANGO_SETTINGS_MODULE": "jaw_web.settings"}
        for step in ("prepare", "compare"):
            output = subprocess.check_output([sys.executable, "-c", PYTHON.format(step)], cwd=CHECKOUT, env=env)
            yield from (Figure(**json.loads(line)) for line in output.splitlines())
    ours, stock = (megabytes_sent_to_a_stalled_client(stock=stock) for stock in (False, True))
    yield Figure(f"Held for a client that stops reading {DOWNLOAD_MB} MB", ours, "MB", stock=stock)
