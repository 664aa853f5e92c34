"""`jaw team pr`."""

from __future__ import annotations

from jaw_web.cli import cards
from jaw_web.cli.call import Call
from jaw_web.cli.command import TASK, TEAM, arg, command, numbers
from jaw_web.cli.output import fields, line, paragraphs, section, table

ROUTE = "/teams/{team}/tasks/{id}/pull-request"
ONLY = arg("--only", "N,N", "only these jobs and comments, as `show` numbers them", type=numbers, dest="ids")


@command("team pr list", "List the pull requests that the team's deliveries opened.", TEAM)
def list_pulls(call: Call) -> None:
    def describe(pulls: list[dict]) -> str:
        rows = [(each["task"], each["state"], each["ci"], each["review"], each["url"]) for each in pulls]
        return table(rows, "TASK", "STATE", "CI", "REVIEW", "URL", empty="No pull requests.")

    call.relay("GET", "/teams/{team}/pull-requests", describe)


@command("team pr show", "Show a task's pull request, with the failed jobs and comments that wait for you.", TEAM, TASK)
def show(call: Call) -> None:
    call.relay("GET", ROUTE, _whole)


@command("team pr refresh", "Ask GitHub about a task's pull request now, and show it.", TEAM, TASK)
def refresh(call: Call) -> None:
    call.relay("POST", f"{ROUTE}/refresh", _whole)


@command(
    "team pr fix",
    "Hand the failed jobs and comments to the task's author.",
    TEAM,
    TASK,
    ONLY,
    more="The fix is pushed to the same pull request once it has passed the gates.",
)
def fix(call: Call) -> None:
    call.relay("POST", f"{ROUTE}/fix", lambda tasks: "\n".join(map(cards.sentence, tasks)))


@command("team pr dismiss", "Take the failed jobs and comments off Needs you.", TEAM, TASK, ONLY)
def dismiss(call: Call) -> None:
    call.relay("POST", f"{ROUTE}/dismiss", _whole)


def _whole(pull: dict) -> str:
    facts = {
        "state": pull["state"] + ", with conflicts" * pull["conflicts"],
        "tasks": pull["tasks"],
        "ci": pull["ci"],
        "review": pull["review"],
        "merged as": pull["merge_commit"],
        "fix": "is pushed once it has passed the gates" if pull["fixing"] else None,
        "not up to date": pull["trouble"],
    }
    hand_over = line("team", "pr", "fix", pull["team"], pull["task"])
    return paragraphs(
        f"{pull['url']}\n{fields(facts)}",
        pull["notice"],
        section("Jobs", table([(each["state"], each["name"]) for each in pull["jobs"]])),
        section("Reviewers", table([(state, name) for name, state in pull["reviewers"].items()])),
        *(section(_heading(each), each["text"] or each["url"] or "It has no text.") for each in pull["feedback"]),
        f"Hand them to the author with: {hand_over}" if pull["feedback"] else "",
    )


def _heading(said: dict) -> str:
    place = ":".join(str(part) for part in (said["path"], said["line"]) if part)
    what = f"The job {said['by']} failed" if said["kind"] == "job" else f"{said['by']} wrote"
    return f"[{said['id']}] {what}{place and f' at {place}'}"
