"""`jaw team`, and `jaw team lifecycle`."""

from __future__ import annotations

from jaw_web.cli import rosters
from jaw_web.cli.call import Call
from jaw_web.cli.command import TASK, TEAM, arg, command, flag, number, numbers, path, several, switch, text
from jaw_web.cli.failure import USAGE, Failure
from jaw_web.cli.output import count, line, note, paragraphs, section, table

MESSAGE = arg("--message", "TEXT", "the commit message, in place of the author's", type=text)
MEMBER = arg("name", "NAME", "the member's name")
# A test holds these to the list in tasks_app/state/team_settings.py, which would take too long to import.
SETTINGS = (
    arg("--desc", "TEXT", "what the team is for", dest="description", type=text),
    arg("--repo", "DIR", "the git repository (default: the one you are in)", type=path),
    flag("--no-repo", "work in a private repository that the panel makes"),
    arg("--remote", "URL", "the git remote through which branches reach other machines"),
    arg("--target", "BRANCH", "where finished work goes (default: the branch that is checked out)"),
    arg("--setup", "CMD", "run in each new worktree, such as `npm ci`", type=text),
    arg("--preview", "CMD", "serves a task on $JAW_PORT, for `jaw team tasks preview`", type=text),
    arg("--workdir", "PATH", "where in the repository the set-up and check run (default: where you are)", type=text),
    arg("--check", "CMD", "must pass before a task is done, such as `npm test`", type=text),
    arg("--check-timeout", "SECONDS", "how long the check may take", type=int),
    several("--copy", "GLOB", "ignored files to copy into each worktree, such as .env"),
    switch("--plan-gate", "have each task's plan approved before the work"),
    switch("--v1", "have a reviewer verify each task"),
    switch("--v2", "have a second reviewer verify each whole change"),
    switch("--approval", "wait for your approval before merging"),
    switch("--auto-merge", "merge finished work into the target by itself"),
    switch("--allow-bulk", "let changes hold outward links, huge files and floods of files"),
    switch("--parallel-checks", "let checks run at the same time"),
    arg("--max-rounds", "N", "attempts at the gates before a task fails (default 3)", type=int),
    arg("--max-depth", "N", "levels of delegation (default 1)", type=int),
    arg("--max-members", "N", "the most members that it may have", type=int),
    several("--env", "NAME", "a secret-looking variable that runs may inherit"),
    several("--readable", "PATH", "a hidden path that runs may read", type=path),
    several("--writable", "DIR", "another folder that runs may write", type=path),
    several("--socket", "PATH", "a Unix socket that runs may use", type=path, dest="sockets"),
    arg("--budget-tokens", "N", "stop at this many tokens (0 for no budget)", type=int),
    arg("--budget-usd", "X", "stop at this many dollars (0 for no budget)", type=float),
)


@command("team init", "Create a team.", arg("name", "TEAM", "the team's name"), *SETTINGS)
def init(call: Call) -> None:
    call.default_to_this_repository()
    call.relay("POST", "/teams", lambda team: f"Created the team {team['name']} {rosters.whereabouts(team)}.")


@command(
    "team serve",
    "Create a team from a template, and start it.",
    arg("template", "TEMPLATE", "see `jaw template list`"),
    arg("--goal", "TEXT", "what the team is to achieve", type=text),
    several("--var", "KEY=VALUE", "a variable of the template; `team_name` names the team"),
    arg("--runtime", "RUNTIME", "the CLI that every seat runs on: see `jaw runtime list`"),
    arg("--model", "MODEL", "every seat's model; give --runtime too if the template uses several"),
    *SETTINGS,
    more="These options win over the template. A seat that runs a program of its own keeps it.",
)
def serve(call: Call) -> None:
    pairs = [each.partition("=") for each in call.args.pop("var", ())]
    for key, equals, _ in pairs:
        if not equals:
            raise Failure(f"--var takes KEY=VALUE, and “{key}” has no `=`.", USAGE)
    call.args["variables"] = {key.strip(): text(value) for key, _, value in pairs}
    call.default_to_this_repository()
    call.relay("POST", "/templates/{template}/launch", rosters.started)


@command("team list", "List the teams.")
def list_teams(call: Call) -> None:
    call.relay("GET", "/teams", rosters.teams)


@command("team status", "Show a team's members, tasks, gates and spend.", TEAM)
def status(call: Call) -> None:
    call.relay("GET", "/teams/{team}", rosters.status)


@command(
    "team edit",
    "Change a team's settings.",
    TEAM,
    *SETTINGS,
    more="A repeatable option replaces the whole list; an empty value ('') clears it, or a text such as --check.",
)
def edit(call: Call) -> None:
    if call.args.pop("no_repo", False):
        call.args["repo"] = ""
    call.relay("PATCH", "/teams/{team}", rosters.settings)


@command(
    "team spawn",
    "Seat a member, who then takes ready tasks.",
    TEAM,
    MEMBER,
    arg("--task", "BRIEF", "joins each of its prompts; run by itself if no task is ready", dest="brief", type=text),
    arg("--employee", "EMPLOYEE", "whose profile it takes (default: the employee of the same name, if any)"),
    arg("--role", "ROLE", "leader, worker or reviewer (default: worker, unless its name is `leader`)"),
    arg("--gate", "GATE", "a reviewer's gate: v1 (the default) or v2"),
    arg("--reports-to", "NAME", "its superior"),
    arg("--runtime", "RUNTIME", "in place of the employee's"),
    arg("--model", "MODEL", "in place of the employee's"),
    arg("--effort", "EFFORT", "in place of the employee's"),
    arg("--access", "ACCESS", "read-only, workspace or full"),
    arg("--backend", "BACKEND", "subprocess (the default), tmux (also opens a window) or external (never launched)"),
    arg("--host", "HOST", "the worker machine that it lives on"),
)
def spawn(call: Call) -> None:
    member = call.fetch("POST", "/teams/{team}/members")
    call.show(member, lambda _: f"{member['name']} has joined as a {member['role']} ({rosters.runs_on(member)}).")
    if member["backend"] == "tmux":
        from jaw_web.cli import tmux

        try:
            note(tmux.open_window(call, member["name"]))
        except Failure as failure:  # the member works all the same
            note(f"No window was opened. {failure}")


@command(
    "team replace",
    "Put another employee, runtime or model in a member's seat. It keeps its tasks.",
    TEAM,
    MEMBER,
    arg("--employee", "EMPLOYEE", "whose present settings it takes, all of them"),
    arg("--runtime", "RUNTIME", "another one also resets the model and the effort, unless you give them"),
    arg("--model", "MODEL", "any name that the CLI accepts, or `default`"),
    arg("--effort", "EFFORT", "reasoning effort, where the CLI has one"),
    arg("--command", "CMD", "the program, for the runtimes `command` and `acp`", type=text),
    more="A run under way starts again from its files, and the tasks that its old runtime or model held up go on.",
)
def replace(call: Call) -> None:
    route = "/teams/{team}/members/{name}/replace"
    call.relay("POST", route, lambda member: f"{member['name']} now runs on {rosters.runs_on(member)}.")


@command("team remove", "Remove a member. Its work is kept.", TEAM, MEMBER)
def remove(call: Call) -> None:
    call.relay("DELETE", "/teams/{team}/members/{name}", lambda member: f"{member['name']} has left the team.")


@command("team pause", "Start no more runs. Those under way go on.", TEAM)
def pause(call: Call) -> None:
    call.relay("POST", "/teams/{team}/pause", lambda team: f"{team['name']} is paused. {_to_resume(team)}")


@command("team resume", "Carry on after a pause or a shutdown.", TEAM)
def resume(call: Call) -> None:
    call.relay("POST", "/teams/{team}/resume", lambda team: f"{team['name']} is active.")


@command(
    "team merge",
    "Bring finished tasks into your branch, each as one commit.",
    TEAM,
    arg(
        "ids",
        "ID",
        "the tasks, which come with those that they need (default: all)",
        type=numbers,
        nargs="*",
        default=[],
    ),
    arg("--target", "BRANCH", "default: the team's target"),
    MESSAGE,
    flag("--cancel", "call off a merge that is waiting"),
    more="If the files that would result were never checked, it waits for the check.",
)
def merge(call: Call) -> None:
    def describe(merged: dict) -> str:
        where = f"{merged['target']}, which is now at {merged['commit'][:10]}"
        done = f"Merged {count(merged['tasks'], 'task')} into {where}."
        if not merged["tasks"]:
            done = f"No finished task was ready to merge. {merged['target']} is at {merged['commit'][:10]}."
        left_out = _ids(merged["left_out"])
        return _lines(
            done,
            merged["needed"] and f"That includes {_ids(merged['needed'])}, which the others need.",
            left_out and f"Left out, as open again or needing a task that is: {left_out}.",
            merged["folder"] and f"The files are in {merged['folder']}.",
            merged["note"],
        )

    call.args["ids"] = [each for given in call.args["ids"] for each in given]
    if not call.args.pop("cancel", False):
        call.relay("POST", "/teams/{team}/merge", describe)
    elif call.args["ids"] or call.args.keys() & {"target", "message"}:
        raise Failure("--cancel calls off the merge that is waiting, and takes nothing else.", USAGE)
    else:
        call.relay("DELETE", "/teams/{team}/merge", lambda _: "The merge is called off.")


@command(
    "team deliver",
    "Put a finished task or goal, with the unmerged tasks that it needs, on a branch of its own.",
    TEAM,
    TASK,
    arg("--branch", "NAME", "default: the branch that it was delivered to, else a new one"),
    MESSAGE,
    flag("--push", "push the branch"),
    flag("--pr", "push it and open a pull request through `gh`, with the receipt as its body"),
)
def deliver(call: Call) -> None:
    def describe(made: dict) -> str:
        needed = made["needed"] and f"It also carries {_ids(made['needed'])}, which this task needs."
        return _lines(f"The branch {made['branch']} is at {made['commit'][:10]}.", needed, made["note"], made["url"])

    call.relay("POST", "/teams/{team}/tasks/{id}/deliver", describe)


@command("team audit", "Show who changed what.", TEAM, arg("--task", "ID", "only this task's entries", type=number))
def audit(call: Call) -> None:
    def describe(entries: list[dict]) -> str:
        rows = [
            (rosters.clock(each["at"]), each["actor"], each["task"], each["action"], each["detail"]) for each in entries
        ]
        return table(rows, "WHEN", "WHO", "TASK", "WHAT", "DETAIL", empty="Nothing has happened yet.")

    call.relay("GET", "/teams/{team}/audit", describe)


@command("team lifecycle shutdown", "Stop the runs, keep their work, and return their tasks to pending.", TEAM)
def shut_down(call: Call) -> None:
    call.relay("POST", "/teams/{team}/shutdown", lambda team: f"{team['name']} is shut down. {_to_resume(team)}")


@command("team lifecycle destroy", "Remove a team, but never the only copy of any work.", TEAM)
def destroy(call: Call) -> None:
    def describe(left: dict) -> str:
        return paragraphs(
            f"Destroyed the team {left['name']}.",
            section("These branches hold unmerged work, so they stay:", "\n".join(left["kept_branches"])),
            section("These folders of opened tasks stay, with any edits:", "\n".join(left["open_folders"])),
            left["trash"] and f"Its files were moved to {left['trash']}.",
        )

    call.relay("DELETE", "/teams/{team}", describe)


def _to_resume(team: dict) -> str:
    return f"Carry on with: {line('team', 'resume', team['name'])}"


def _ids(ids: list[int]) -> str:
    return ", ".join(f"#{each}" for each in ids)


def _lines(*lines: object) -> str:
    return "\n".join(map(str, filter(None, lines)))


@command(
    "team request-access",
    "As a member at work, ask the owner for something that confinement withholds.",
    TEAM,
    arg("kind", "KIND", "read, write, socket or variable"),
    arg("target", "TARGET", "a whole path, or a variable's name"),
    arg("--reason", "TEXT", "why the task needs it", type=text, required=True),
)
def request_access(call: Call) -> None:
    ending = "End your run with `TASK_BLOCKED: waiting for access`, and you are resumed with the answer."
    call.relay("POST", "/teams/{team}/access-requests", lambda asked: f"Asked for {asked['target']}. {ending}")
