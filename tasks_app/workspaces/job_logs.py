"""Cutting the log of a GitHub Actions job down to its failure."""

import re

LOG_LINES = 150
LOG_CHARACTERS = 12_000

# `gh` may have spelled the escape character as ^[ already.
_UNPRINTABLE = re.compile(r"(?:\x1b|\^\[)\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\ud800-\udfff]")
_TIME = re.compile(r"(?m)^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?")


def plain(text: str) -> str:
    """Without colours and control characters, which would act on a terminal."""
    return _UNPRINTABLE.sub("", text)


def failure_in(log: str) -> str:
    """The lines that lead up to the last error. What follows that is the runner's cleaning up."""
    if (error := log.rfind("##[error]")) >= 0 and (end := log.find("\n", error)) >= 0:
        log = log[:end]
    lines = plain(_TIME.sub("", log[-20 * LOG_CHARACTERS :])).splitlines()
    shown = [line.removeprefix("##[group]") for line in lines if line != "##[endgroup]"]
    return "\n".join(shown[-LOG_LINES:])[-LOG_CHARACTERS:].strip("\n")
