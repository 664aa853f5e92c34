"""Waiting on a condition, which is how these tests avoid sleeping."""

import time


def wait_for(condition, timeout=30, what=None):
    """Return the first true value of `condition()`, or fail once the time is up."""
    deadline = time.monotonic() + timeout
    pause = 0.01
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Waited {timeout} s for {what or _describe(condition)}; last value: {value!r}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return value


def _describe(condition):
    code = getattr(condition, "__code__", None)
    return f"the condition at {code.co_filename}:{code.co_firstlineno}" if code else repr(condition)
