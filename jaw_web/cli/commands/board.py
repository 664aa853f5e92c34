"""`jaw team board`."""

from jaw_web.cli import cards, rosters
from jaw_web.cli.call import Call
from jaw_web.cli.command import TEAM, arg, command
from jaw_web.cli.failure import USAGE, Failure
from jaw_web.cli.output import clip, line, one_line, paragraphs, say, section, table, terminal_width
from jaw_web.cli.transcript import print_transcript
from jaw_web.cli.waiting import Waiter

ALWAYS_SHOWN = ("pending", "in_progress", "done")
NARROWEST_COLUMN = 22


@command("team board show", "Print the board.", TEAM)
def show(call: Call) -> None:
    call.relay("GET", "/teams/{team}/board", _board)


@command("team board overview", "Print one line for each team.")
def overview(call: Call) -> None:
    call.relay("GET", "/teams", rosters.teams)


@command(
    "team board attach",
    "Watch every member's live transcript, tiled in tmux.",
    TEAM,
    more="Inside tmux it opens a window; outside, a session. Closing it stops no work.",
)
def attach(call: Call) -> None:
    from jaw_web.cli import tmux

    team = call.fetch("GET", "/teams/{team}")
    names = [member["name"] for member in team["members"] if member["backend"] != "external"]
    if not names:
        raise Failure(
            f"{team['name']} has no member to watch. Seat one with: {line('team', 'spawn', team['name'])} NAME"
        )
    session = tmux.open_tiles(call, names)
    if session and not call.as_json:
        tmux.attach_if_on_a_terminal(session)
    call.show({"session": session, "panes": names}, lambda _: tmux.how_to_see(session))


@command("team board follow", "Print a member's transcripts, run after run.", TEAM, arg("name", "NAME", "the member"))
def follow(call: Call) -> None:
    if call.as_json:
        raise Failure("`follow` never ends, so it has no JSON value. Use `jaw run logs ID --json`.", USAGE)
    after = 0
    with Waiter(call, interval=30, goes_on=f"{call.args['name']} keeps working.") as waiter:
        print(f"Following {one_line(call.args['name'])}.", flush=True)
        while True:
            if run := waiter.poll(call.path("/teams/{team}/members/{name}/next-run"), "wait", after=after):
                after = run["id"]
                say(f"\n== Run {after}: {run['purpose']}" + (f", task {run['task']}" if run["task"] else ""))
                print_transcript(waiter, after, follow=True)
                print(f"== Run {after} has ended.", flush=True)


def _board(board: dict) -> str:
    """Columns side by side where the terminal has room for them, else one below another."""
    columns = {
        f"{status.replace('_', ' ').upper()} ({total:,})": _cards(board["columns"][status], total)
        for status, total in board["counts"].items()
        if total or status in ALWAYS_SHOWN
    }
    heading = f"{board['team']} ({board['state']})"
    room = (terminal_width() or 0) // len(columns) - 2
    if room < NARROWEST_COLUMN:
        return paragraphs(heading, *(section(name, "\n".join(lines) or "-") for name, lines in columns.items()))
    height = max(map(len, columns.values()))
    padded = [[name, "─" * room, *lines, *[""] * (height - len(lines))] for name, lines in columns.items()]
    return paragraphs(heading, table([[clip(cell, room) for cell in row] for row in zip(*padded, strict=True)]))


def _cards(tasks: list[dict], total: int) -> list[str]:
    lines = []
    for task in tasks:
        lines.append(one_line(f"#{task['id']} {task['title']}"))
        if about := ", ".join(filter(None, (task["agent"], cards.hold_up(task)))):
            lines.append(f"   {about}")
    return lines + ([f"and {total - len(tasks):,} more"] if total > len(tasks) else [])
