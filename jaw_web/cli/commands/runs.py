"""`jaw run`."""

import sys

from jaw_web.cli.call import Call
from jaw_web.cli.command import arg, command, flag, number
from jaw_web.cli.failure import USAGE, Failure
from jaw_web.cli.output import fields, harmless, paragraphs, section, spend, table, write_bytes, write_json
from jaw_web.cli.rosters import clock
from jaw_web.cli.transcript import events_of, print_transcript
from jaw_web.cli.waiting import Waiter

RUN = arg("id", "ID", "the run's number", type=number)


@command("run list", "List the runs.", arg("--team", "TEAM", "only this team's"))
def list_runs(call: Call) -> None:
    def describe(runs: list[dict]) -> str:
        columns = ("id", "team", "task", "agent", "purpose", "runtime", "status")
        rows = [(*(each[column] for column in columns), _spend(each)) for each in runs]
        return table(rows, *map(str.upper, columns), "SPENT", empty="No runs.")

    call.relay("GET", "/runs", describe)


@command("run show", "Show one run.", RUN)
def show(call: Call) -> None:
    call.relay("GET", "/runs/{id}", _whole)


@command("run stop", "Stop a run and all that it started. Its work is kept.", RUN)
def stop(call: Call) -> None:
    def describe(run: dict) -> str:
        return f"Run {run['id']} " + ("has been told to stop." if run["status"] == "running" else "has ended.")

    call.relay("POST", "/runs/{id}/stop", describe)


@command(
    "run logs",
    "Print a run's transcript.",
    RUN,
    flag("--follow", "go on until the run ends"),
    flag("--raw", "print the CLI's own output"),
)
def logs(call: Call) -> None:
    run, follow = call.args["id"], call.args.get("follow", False)
    with Waiter(call, interval=30, goes_on=f"The run goes on. Stop it with: jaw run stop {run}") as waiter:
        if call.args.get("raw"):
            if call.as_json:
                raise Failure("--raw prints the CLI's own output, which is not one JSON value. Leave one out.", USAGE)
            _print_raw(waiter, run, follow)
        elif call.as_json:
            write_json([event for events in events_of(waiter, run, follow) for event in events])
        else:
            print_transcript(waiter, run, follow)


def _print_raw(waiter: Waiter, run: int, follow: bool) -> None:
    """To a pipe or a file, byte for byte. When following, each batch of events is the cue to fetch more."""
    import codecs

    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
    printed = 0
    for _ in events_of(waiter, run, follow=True) if follow else [()]:
        for piece in waiter.call.panel.stream("GET", f"/runs/{run}/log", {"offset": printed} if follow else {}):
            printed += len(piece)
            write_bytes(harmless(decoder.decode(piece)).encode() if sys.stdout.isatty() else piece)
        sys.stdout.flush()


def _spend(run: dict) -> str:
    return spend(run["input_tokens"] + run["output_tokens"], run["cost_usd"])


def _whole(run: dict) -> str:
    facts = {name: run[name] for name in ("status", "trouble", "team", "task", "purpose", "agent", "runtime", "model")}
    facts |= {
        "host": run["host"],
        "confinement": run["confinement"] or "none",
        "started": clock(run["started_at"]),
        "ended": run["ended_at"] and clock(run["ended_at"]),
        "exit status": run["exit_code"],
        "spent": _spend(run),
    }
    return paragraphs(
        f"Run {run['id']}\n{fields(facts)}", section("Error", run["error"]), section("Answer", run.get("answer"))
    )
