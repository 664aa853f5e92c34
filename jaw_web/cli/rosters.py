"""How teams and their members read in a terminal."""

from jaw_web.cli.output import fields, line, paragraphs, spend, table

GATES = {"plan_gate": "plan", "check": "checks", "v1": "v1", "v2": "v2", "approval": "approval"}


def whereabouts(team: dict) -> str:
    if team["private"]:
        return "with a private repository" + (f" in {team['folder']}" if team["folder"] else "")
    within = f", in its folder {team['workdir']}" if team.get("workdir") else ""
    return f"on {team['repo'] or 'its remote'}{within}, with {team['target']} as its target"


def runs_on(who: dict) -> str:
    """Of a member or an employee."""
    if who.get("backend") == "external":
        return "external"
    return who["runtime"] if who["model"] == "default" else f"{who['runtime']} {who['model']}"


def teams(listed: list[dict]) -> str:
    rows = [
        (each["name"], each["state"], len(each["members"]), each["needs_owner"], tally(each["tasks"]))
        for each in listed
    ]
    return table(
        rows, "TEAM", "STATE", "MEMBERS", "NEEDS YOU", "TASKS", empty="No teams. Make one with `jaw team init`."
    )


def tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {status}" for status, number in counts.items() if number) or "none"


def settings(team: dict, **more: object) -> str:
    budgets = [f"{team['budget_tokens']:,} tokens"] if team["budget_tokens"] else []
    budgets += [f"${team['budget_usd']:,.2f}"] if team["budget_usd"] else []
    if team["over_budget"]:
        budgets[-1] += " (already spent, so nothing new starts)"
    return fields(
        {
            "team": f"{team['name']} ({team['state']})",
            "about": team["description"],
            "repository": "private" if team["private"] else team["repo"],
            "merged files": team["folder"],
            "target": team["target"] + (" (merged by itself)" if team["auto_merge"] else ""),
            "merge waits": team["merge_detail"],
            "gates": [name for setting, name in GATES.items() if team[setting]] or "none",
            **{name: team.get(name) for name in ("check", "setup", "preview", "workdir", "remote", "copy", "env")},
            **{name: team.get(name) for name in ("readable", "writable", "sockets")},
            "spent": spend(team["spent_tokens"], team["spent_usd"]),
            "budget": budgets,
            **more,
        }
    )


def status(team: dict) -> str:
    rows = [
        (
            each["name"],
            f"{each['role']} {each['gate'] or ''}".strip(),
            each["reports_to"],
            runs_on(each),
            each["state"],
            each["task"],
            each["activity"] or each["trouble"] or "",
        )
        for each in team["members"]
    ]
    headings = ("MEMBER", "ROLE", "REPORTS TO", "RUNS ON", "STATE", "TASK", "")
    return paragraphs(
        settings(team, tasks=tally(team["tasks"]), **{"needs you": team["needs_owner"] or None}),
        table(rows, *headings, empty=f"No members. Seat one with: {line('team', 'spawn', team['name'])} NAME"),
    )


def started(team: dict) -> str:
    return paragraphs(status(team), f"Watch it with `jaw open`, or wait: {line('team', 'tasks', 'wait', team['name'])}")


def clock(timestamp: str) -> str:
    from datetime import datetime

    return f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M:%S}"
