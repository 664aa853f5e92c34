"""tmux windows that follow members. They only watch: the agents run under the panel, with or without them."""

import os
import re
import shutil
import subprocess
import sys

from jaw_web import home
from jaw_web.cli.call import Call
from jaw_web.cli.failure import Failure

PANES_PER_WINDOW = 9
# Until someone attaches, a session must be large enough to split.
DETACHED_SIZE = ("-x", "240", "-y", "72")
IDENTITY = ("JAW_URL", "JAW_TOKEN", "JAW_BOSS_TOKEN")


def open_window(call: Call, member: str) -> str:
    """Open a window on one member, and say where it is."""
    session = _own_session(call, "")
    _run([_new_window(call, session, member, member, "-d")])
    return how_to_see(session)


def open_tiles(call: Call, members: list[str]) -> str | None:
    """One pane for each member. Returns the session that was made for them, if the call came from outside tmux."""
    session = _own_session(call, "-board")
    if session:
        _tmux("kill-session", "-t", f"={session}")  # an earlier view, which may lack members
    for first in range(0, len(members), PANES_PER_WINDOW):
        script: list[list[str]] = []
        for name in members[first : first + PANES_PER_WINDOW]:
            if script:
                script += [["split-window", *_pane(call, name)], ["select-layout", "tiled"]]
            else:
                script.append(_new_window(call, session, call.args["team"], name))
            script.append(["select-pane", "-T", _plain(name)])
        script.append(["set-option", "-w", "pane-border-status", "top"])
        script.append(["set-option", "-w", "pane-border-format", " #{pane_title} "])
        _run(script)
    return session


def attach_if_on_a_terminal(session: str) -> None:
    if sys.stdin.isatty() and sys.stdout.isatty():
        os.execvp("tmux", ["tmux", "attach-session", "-t", f"={session}"])


def how_to_see(session: str | None) -> str:
    return f"Watch with: tmux attach -t {session}" if session else "Opened a window in this tmux session."


def _own_session(call: Call, suffix: str) -> str | None:
    return None if os.environ.get("TMUX") else f"jaw-{_plain(call.args['team'].lower())}{suffix}"


def _new_window(call: Call, session: str | None, title: str, member: str, *flags: str) -> list[str]:
    window = ["-n", _plain(title), *_pane(call, member)]
    if session and _tmux("has-session", "-t", f"={session}").returncode:
        return ["new-session", "-d", "-s", session, *DETACHED_SIZE, *window]
    return ["new-window", *flags, *(["-t", f"={session}:"] if session else []), *window]


def _pane(call: Call, member: str) -> list[str]:
    """A pane gets the tmux server's environment, so it is told this call's panel and identity, and no other."""
    variables = {"JAW_HOME": home.data_folder(), **{name: os.environ[name] for name in IDENTITY if name in os.environ}}
    settings = [word for name, value in variables.items() for word in ("-e", f"{name}={value}")]
    unset = [word for name in IDENTITY if name not in variables for word in ("-u", name)]
    port = [f"--port={call.panel.port}"] if call.panel.port else []
    follow = [sys.executable, "-P", "-m", "jaw_web.cli", "team", "board", "follow", *port, call.args["team"], member]
    return [*settings, "env", *unset, *follow]


def _plain(name: str) -> str:
    """tmux runs the `#(command)` in a title, and reads dots and colons in a target. Agents choose names too."""
    return re.sub(r"\W", "-", name)


def _run(script: list[list[str]]) -> None:
    """On stdin, so that no token shows in a list of processes."""
    lines = [" ".join("'" + word.replace("'", "'\"'\"'") + "'" for word in command) for command in script]
    done = _tmux("start-server", ";", "source-file", "-", script=" ; ".join(lines) + "\n")
    if done.returncode:
        raise Failure(f"tmux said: {(done.stderr or done.stdout).strip()}. `jaw team board follow` works without it.")


def _tmux(*arguments: str, script: str = "") -> subprocess.CompletedProcess[str]:
    if not shutil.which("tmux"):
        raise Failure("tmux is not installed. Install it, or watch in the browser with `jaw open`.")
    return subprocess.run(["tmux", "-u", *arguments], input=script, capture_output=True, encoding="utf-8", check=False)
