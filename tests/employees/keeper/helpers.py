import os
import select
import sys
import time
from dataclasses import dataclass

import psutil

from employees.keeper import control
from employees.keeper.job import Job
from employees.keeper.spool import Spool, quiet_bell

PATIENCE = 45


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


def follow(spool, condition):
    """Wait on the bell alone, as the panel does."""
    bell = spool.open_bell()
    try:
        while True:
            assert select.select([bell], [], [], PATIENCE)[0], f"the bell never rang: {spool.stderr.read_text()}"
            quiet_bell(bell)
            if result := condition():
                return result
    finally:
        os.close(bell)


def running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def python(code):
    return [sys.executable, "-I", "-S", "-c", code]


@dataclass
class Run:
    keeper: control.Keeper
    spool: Spool
    job: Job

    @property
    def output(self):
        return self.spool.stdout.read_text()

    @property
    def errors(self):
        return self.spool.stderr.read_text()

    def wait(self):
        return follow(self.spool, self.spool.exit_record)

    def lines(self, count):
        follow(self.spool, lambda: self.output.count("\n") >= count)
        return self.output.splitlines()

    def stop(self):
        control.stop(self.keeper.pid, self.keeper.started, self.spool)
