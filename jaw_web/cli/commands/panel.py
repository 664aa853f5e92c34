"""`jaw open`, `jaw doctor` and `jaw demo`."""

import sys

from jaw_web.cli import rosters
from jaw_web.cli.call import Call
from jaw_web.cli.command import command
from jaw_web.cli.failure import FAILED
from jaw_web.cli.output import table

MARKS = {True: "ok", False: "PROBLEM", None: "note"}


@command("open", "Open the panel in a browser, through a one-time login link.")
def open_panel(call: Call) -> None:
    link = call.fetch("POST", "/login-link")
    call.show(link, lambda _: link["url"])
    if not call.as_json and sys.stdout.isatty():
        import webbrowser

        webbrowser.open(link["url"])


@command("doctor", "Start a trial run, and check the runtimes, git and disk.", more="It exits 1 if it finds a problem.")
def doctor(call: Call) -> int:
    findings = call.fetch("GET", "/doctor")
    call.show(findings, _findings)
    return FAILED if any(each["ok"] is False for each in findings) else 0


@command("demo", "Watch scripted employees take a sample project through the gates. It needs no account.")
def demo(call: Call) -> None:
    call.relay("POST", "/demo", rosters.started)


def _findings(findings: list[dict]) -> str:
    rows = []
    for each in findings:
        rows.append((MARKS[each["ok"]], each["name"], each["detail"]))
        if each["advice"]:
            rows.append(("", "", each["advice"]))
    return table(rows, fit=False)
