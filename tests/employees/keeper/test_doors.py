"""The side doors, under each means and as each kind of user. Every socket, terminal and home is the test's own."""

import json
import os
import pty
import secrets
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from employees.keeper.job import Confinement
from employees.runs.credentials import Withholding
from employees.runs.environment import remove_run_dir, run_environment
from tests.employees.keeper.helpers import until
from tests.support.machines import keep_runs_as, means_with
from tests.support.programs import need

PRIVATE = ("projects/other/.env", "Documents/taxes", ".bash_history", ".bashrc", ".config/tool/token")
TOOLCHAINS = (".nvm/nvm.sh", ".pyenv/version", ".rustup/settings.toml", ".config/pip/pip.conf", "projects/mine/code")
TRIES = """
import json, os, pty, socket, sys, time
def connect(address):
    socket.socket(socket.AF_UNIX).connect(address)
def own_socket():
    server = socket.socket(socket.AF_UNIX)
    server.bind(os.environ["TMPDIR"] + "/own")
    server.listen()
    connect(server.getsockname())
def late(address):
    open("started", "w").close()
    while not os.path.exists("listening"):
        time.sleep(0.01)
    connect(address)
def terminal(path):
    os.write(os.open(path, os.O_WRONLY | os.O_NOCTTY), b"typed")
opened = []
for door, attempt in json.load(sys.stdin).items():
    try:
        eval(attempt)
        opened.append(door)
    except OSError:
        pass
print(json.dumps(opened))
"""


@pytest.fixture
def tmp_path():
    """Not in /tmp: Landlock lets nothing be made there if something beneath it is hidden."""
    with tempfile.TemporaryDirectory(prefix="jaw-", dir="/var/tmp") as folder:
        yield Path(folder).resolve()


def put(file, text="hunter2"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


@pytest.fixture
def confined(start, home):
    """Starts a command as the panel does, with the data folder and the checkout in the home folder."""
    data = home / ".jaw"
    member, run_dir = data / "member", data / "run"
    work, cache = member / "tree", member / "cache"
    work.mkdir(parents=True)
    put(member / "git/HEAD")

    def confined(command, *, means=None, stdin="", inherited=(), opened=(), needed=(), sockets=()):
        inherited = {"PATH": os.defpath, "HOME": str(home)} | dict(inherited)
        env = run_environment(inherited=inherited, keep=(), cache_dir=cache, run_dir=run_dir, tool_dir=data / "bin")
        withheld = Withholding(env, run_dir, cache, opened).apply()
        confinement = Confinement(
            writable=(work, cache, run_dir),
            readable=opened,
            hidden=(data,),
            protected=(home / "projects/mine",),
            logins=tuple(withheld.logins),
            needed=(Path(sys.prefix), Path(sys.base_prefix), *withheld.needed, *needed),
            sockets=sockets,
            stand_ins=withheld.stand_ins,
            one_mount=member,
            scratch=run_dir,
        )
        options = {"confinement": confinement, "means": means, "merge_stderr": True, "stdin": stdin}
        return start(command, cwd=work, env=env | withheld.env, time_limit=100, silence_limit=0, **options)

    confined.work = work
    yield confined
    remove_run_dir(run_dir)


def output_of(run):
    assert run.wait().code == 0, (run.wait(), run.output)
    return run.output


@pytest.mark.parametrize("user", ["root", "ordinary"])
@pytest.mark.parametrize("sockets", [True, False], ids=["socket-right", "no-socket-right"])
@pytest.mark.parametrize("view", [True, False], ids=["view", "no-view"])
def test_each_door(confined, home, monkeypatch, view, sockets, user):
    means = means_with(view=view, sockets=sockets)
    keep_runs_as(user, monkeypatch)
    for name in (*PRIVATE, *TOOLCHAINS):
        put(home / name)
    checkout, abstract = home / "projects/mine", f"\0jaw-{secrets.token_hex(8)}"
    with ExitStack() as stack:

        def listen(address):
            server = stack.enter_context(socket.socket(socket.AF_UNIX))
            server.bind(str(address))
            server.listen()
            return str(address)

        others = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        leader, follower = pty.openpty()
        for descriptor in (leader, follower):
            stack.callback(os.close, descriptor)
        needed = {
            **{name: f"open('{home / name}')" for name in TOOLCHAINS},
            "own socket": "own_socket()",
            "own /tmp": f"open('/tmp/{others.name}-mine', 'w'), os.remove('/tmp/{others.name}-mine')",
            "own modes": "open('a', 'w'), os.chmod('a', 0o700), os.utime('a')",
            "hard link": "os.link('a', os.environ['XDG_CACHE_HOME'] + '-a')",
            "named socket": f"connect('{listen(home / 'database')}')",
        }
        never = {
            **{name: f"open('{home / name}')" for name in PRIVATE},
            "panel's record": "open('../git/HEAD')",
            "beside the worktree": "open('../set-up', 'w')",
            "toolchain": f"open('{home}/.nvm/nvm.sh', 'a')",
            "new file at home": f"open('{home}/.zshenv', 'w')",
            "abstract socket": f"connect({listen(abstract)!r})",
        }
        early_sockets = {
            "socket in /tmp": f"connect('{listen(others / 'tmux')}')",
            "socket at home": f"connect('{listen(home / 'agent')}')",
            "socket in sight": f"connect('{listen(checkout / 'monitor')}')",
        }
        by_view = {
            "terminal": f"terminal('{os.ttyname(follower)}')",
            "temporary file": f"open('{put(others / 'file')}')",
            "mode": f"os.chmod('{checkout}/code', 0o777)",
            "owner": f"os.chown('{checkout}/code', os.getuid(), -1)",
            "time": f"os.utime('{checkout}/code', (0, 0))",
            "mode at home": f"os.chmod('{home}/.bashrc', 0o777)",
        }
        last = {"late socket": f"late('{checkout}/late')", "own terminal": "terminal(os.ttyname(pty.openpty()[1]))"}
        tries = json.dumps(needed | never | early_sockets | by_view | last)
        run = confined(
            [sys.executable, "-I", "-S", "-c", TRIES], means=means, stdin=tries, sockets=(home / "database",)
        )
        until(lambda: (confined.work / "started").exists() or run.spool.exit_record())
        listen(checkout / "late")
        (confined.work / "listening").touch()
        opened = set(json.loads(output_of(run)))

    expected = {*needed, "own terminal"}
    expected |= set() if view else set(by_view)
    expected |= set() if sockets else {"late socket"} if view else {"late socket", *early_sockets}
    assert opened == expected


@pytest.mark.parametrize(("view", "sockets"), [(True, False), (False, True)])
def test_a_run_cannot_type_into_the_users_tmux_but_can_have_its_own(confined, tmp_path, view, sockets):
    means, tmux = means_with(view=view, sockets=sockets), [need("tmux"), "-f", os.devnull, "-S", str(tmp_path / "tmux")]
    env = {"PATH": os.defpath, "HOME": str(tmp_path)}
    subprocess.run([*tmux, "new-session", "-d", "sleep 100"], env=env, check=True)
    try:
        own = "tmux -S $TMPDIR/own new-session -d 'sleep 100' && tmux -S $TMPDIR/own run-shell 'touch own'"
        output_of(confined(f"{' '.join(tmux)} run-shell 'touch {tmp_path}/escaped'; {own}", means=means))
    finally:
        subprocess.run([*tmux, "kill-server"], env=env, check=True)

    assert ((tmp_path / "escaped").exists(), (confined.work / "own").exists()) == (False, True)


@pytest.mark.parametrize("view", [True, False])
def test_settings_come_without_their_tokens(confined, home, view):
    settings = {
        ".gitconfig": "[include]\npath = ~/dotfiles/git\n[http]\nextraHeader = Authorization: hunter2\n",
        "dotfiles/git": '[user]\nname = kept\n[url "https://me:hunter2@example.com/"]\ninsteadOf = x:\n'
        "[github]\ntoken = hunter2\n[core]\nexcludesFile = ~/dotfiles/ignore\n",
        "dotfiles/ignore": "kept",
        ".m2/settings.xml": "<server><id>kept</id><password>hunter2</password></server>",
        ".gradle/gradle.properties": "org.gradle.jvmargs=kept\nsigning.password=hunter2\ngpr.key = hunter2\n",
        ".yarnrc.yml": "nodeLinker: kept\nnpmScopes:\n  a:\n    npmAuthToken: hunter2\n",
        ".cargo/config.toml": '[registries.kept]\ntoken = "hunter2"\n',
    }
    for name, text in settings.items():
        put(home / name, text)
    script = f"""cd; cat {" ".join(settings)} 2>/dev/null | grep hunter2; git config --list | grep hunter2
        git config user.name; cat dotfiles/ignore; echo
        cat "${{MAVEN_ARGS#*=}}"; echo; cat $GRADLE_USER_HOME/gradle.properties $CARGO_HOME/config.toml
        cat .yarnrc.yml 2>/dev/null; ! mkdir .m2/repository 2>/dev/null && ! mkdir .cargo/registry 2>/dev/null"""

    output = output_of(confined(script, means=means_with(view=view, sockets=False)))

    assert "hunter2" not in output
    assert output.count("kept") == 5 + view  # nothing points Yarn at a copy, so only a view can give it one


@pytest.mark.parametrize("view", [True, False])
def test_what_is_on_the_path_runs_and_the_project_around_it_stays_hidden(confined, home, view):
    program = put(home / "apps/tool-1/bin/tool", '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/data"')
    program.chmod(0o755)
    put(home / "apps/tool-1/lib/data", "it runs")
    put(home / "apps/tool-1/.env")
    (home / "apps/current").symlink_to("tool-1")
    (home / "bin").mkdir()
    (home / "bin/tool").symlink_to("../apps/current/bin/tool")
    (home / "bin/key").symlink_to(put(home / ".ssh/id"))

    script = "tool; cat ~/apps/tool-1/.env ~/bin/key 2>/dev/null; true"
    run = confined(script, means=means_with(view=view, sockets=False), inherited={"PATH": f"{home}/bin:{os.defpath}"})

    assert output_of(run) == "it runs"


@pytest.mark.parametrize("view", [True, False])
def test_node_is_found_and_switched_in_a_folder_laid_out_as_nvms(confined, home, view):
    """nvm is in no package registry. This does what `nvm use` does with its files."""
    nvm = home / ".nvm"
    for version in ("v20.1.0", "v22.2.0"):
        prefix = nvm / "versions/node" / version
        put(prefix / "lib/node_modules/npm/bin/npm-cli.js", f"#!/bin/sh\necho {version}").chmod(0o755)
        (prefix / "bin").mkdir()
        (prefix / "bin/npm").symlink_to("../lib/node_modules/npm/bin/npm-cli.js")
    put(nvm / "alias/lts/jod", "v22.2.0")
    put(nvm / "nvm.sh", 'nvm() { PATH="$NVM_DIR/versions/node/$(cat "$NVM_DIR/alias/$(cat .nvmrc)")/bin:$PATH"; }')
    put(confined.work / ".nvmrc", "lts/jod")
    inherited = {"NVM_DIR": str(nvm), "PATH": f"{nvm}/versions/node/v20.1.0/bin:{os.defpath}"}

    script = "npm; . ~/.nvm/nvm.sh; nvm use; npm"
    run = confined(script, means=means_with(view=view, sockets=False), inherited=inherited)

    assert output_of(run).split() == ["v20.1.0", "v22.2.0"]


@pytest.mark.parametrize(("user", "view"), [("ordinary", True), ("root", False)])
def test_chromium_shows_a_page(confined, monkeypatch, user, view):
    means = means_with(view=view, sockets=True)
    keep_runs_as(user, monkeypatch)
    put(confined.work / "page.html", "<script>document.write(6 * 7)</script>")
    flags = "--headless --host-resolver-rules='MAP * ~NOTFOUND'" + " --no-sandbox" * (user == "root")

    assert "<body>42" in output_of(
        confined(f"{need('chromium')} {flags} --dump-dom page.html 2>errors || cat errors", means=means)
    )
