"""What a confined run cannot do, and the ordinary work that it can. Every file here lies in the temporary folder."""

import json
import os
import pwd
import re
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from employees.keeper.control import confinement_in_force
from employees.keeper.job import Confinement
from employees.keeper.rules import access_rules
from employees.keeper.seatbelt import sandbox_command
from employees.runs.environment import denial_hint, remove_run_dir, run_environment
from tests.employees.keeper.helpers import python

FILES = ("data/token", "data/other/file", "checkout/file", "home/.ssh/id", "home/.aws/credentials", "home/notes")


@pytest.fixture
def tmp_path():
    """Never in /dev/shm, where `scripts/test` may put it: a run can create nothing beside a path that is hidden."""
    with tempfile.TemporaryDirectory(prefix="jaw-tests-", dir="/tmp") as folder:
        yield Path(folder).resolve()


@pytest.fixture
def confined(start, tmp_path, home):
    if not confinement_in_force():
        pytest.skip("this system offers no confinement")
    for name in FILES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("hunter2")
    data = tmp_path / "data"
    work, cache, run_dir = data / "work", data / "cache", data / "run"
    work.mkdir()
    inherited = {"PATH": os.environ["PATH"], "HOME": str(home)}
    env = run_environment(inherited=inherited, keep=(), cache_dir=cache, run_dir=run_dir, tool_dir=data / "bin")

    def confined(command, *, writable=(work,), readable=()):
        confinement = Confinement(
            (cache, run_dir, *writable),
            (work, *readable),
            (data,),
            (tmp_path / "checkout", Path(sys.prefix)),
            needed=(Path(sys.base_prefix),),
        )
        run = start(command, cwd=work, env=env | {"T": str(tmp_path)}, confinement=confinement, merge_stderr=True)
        record = run.wait()
        assert record.cause == "exited", record
        return record.code, run.output

    yield confined
    remove_run_dir(run_dir)


def assert_denied(result):
    code, output = result
    assert code != 0
    assert "hunter2" not in output
    assert denial_hint(output) or re.search("cross-device|No such file|nonexistent", output)


def test_the_probe_agrees_with_what_a_run_meets(start, tmp_path):
    record = start(
        "cat data/spools/0/stdout", confinement=Confinement(readable=(tmp_path,), hidden=(tmp_path / "data",))
    ).wait()
    assert record.code != 0  # denied, or not launched at all
    assert (record.cause == "exited") == bool(confinement_in_force())


@pytest.mark.parametrize("whole_folder_writable", [False, True])
@pytest.mark.parametrize(
    "command",
    [
        "cat ../token",
        "cat ../other/file",
        "cat ../spools/0/stdout",
        "echo x > ../spools/0/exit",
        "cat ~/.ssh/id",
        "cat ~/.aws/credentials",
        "mkdir ~/.gnupg",
        "ln -s ../token link && cat link",
        "ln ../token link",
        "cat $T/link-to-data/token",
        "mv $T/data $T/home/moved",
        "echo x > $T/checkout/file",
        "echo x > $T/checkout/new",
        "rm $T/checkout/file",
        "ln -s $T/checkout link && echo x > link/file",
    ],
)
def test_closed_paths_stay_closed(confined, tmp_path, command, whole_folder_writable):
    (tmp_path / "link-to-data").symlink_to("data")
    assert_denied(confined(command, writable=(tmp_path / "data/work", *[tmp_path] * whole_folder_writable)))
    assert [(tmp_path / name).read_text() for name in FILES] == ["hunter2"] * len(FILES)


def test_a_protected_file_can_be_read_but_not_truncated(confined, tmp_path):
    assert confined("cat $T/checkout/file") == (0, "hunter2")
    assert_denied(confined(python(f"import os; os.truncate('{tmp_path}/checkout/file', 0)")))


def test_an_ordinary_folder_is_not_writable(confined):
    # The account's real home, since the checkout may lie in a temporary folder. The file would have no name.
    folder = pwd.getpwuid(os.getuid()).pw_dir
    assert_denied(confined(python(f"import tempfile; tempfile.TemporaryFile(dir={folder!r})")))


def test_a_read_only_run(confined, tmp_path):
    (tmp_path / "data/work/code").write_text("source")
    access = {"writable": (), "readable": (tmp_path / "data/work",)}
    assert confined("cat code > $TMPDIR/copy && cat $TMPDIR/copy", **access) == (0, "source")
    assert_denied(confined("echo x > code", **access))


def test_a_credential_can_be_opened_by_name(confined, home):
    assert confined("cat ~/.ssh/id", readable=(home / ".ssh",)) == (0, "hunter2")
    assert_denied(confined("echo x > ~/.ssh/id", readable=(home / ".ssh",)))


def test_naming_a_closed_path_as_writable_does_not_open_it(confined, tmp_path):
    assert_denied(confined("cat ../token", writable=(tmp_path / "data",)))
    assert_denied(confined("echo x > $T/checkout/file", writable=(tmp_path / "checkout",)))


def test_a_run_cannot_redirect_the_next_runs_writable_folder(confined, tmp_path):
    output = tmp_path / "shared/output"
    output.mkdir(parents=True)
    assert confined(f"rmdir {output} && ln -s $T/data/other {output}", writable=(output.parent,))[0] == 0
    assert_denied(confined("cat ../other/file", writable=(output,)))


def test_a_hidden_folder_may_be_a_link(confined, tmp_path, home):
    (home / ".ssh").rename(tmp_path / "keys")
    (home / ".ssh").symlink_to(tmp_path / "keys")
    assert_denied(confined("cat $T/keys/id"))


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_the_panels_environment_is_out_of_reach(confined, bystander):
    assert_denied(confined(f"cat /proc/{bystander.pid}/environ"))


def test_signals_stay_inside_the_run(confined, bystander):
    assert confined("sleep 300 & kill -9 $!")[0] == 0
    if sys.platform == "linux" and tuple(map(int, os.uname().release.split(".")[:2])) < (6, 12):
        return  # older kernels cannot scope signals
    assert_denied(confined(f"kill {bystander.pid}"))


def test_everyday_git(confined, home):
    (home / ".gitconfig").write_text("[commit]\ngpgsign = true\n[gpg]\nprogram = false\n")
    code, output = confined(
        "set -e; git init -q; mkdir d; echo 1 > a; git add a; git commit -qm one; git mv a d/b; git stash -q; "
        "git stash pop -q; git commit -qam two; echo 2 > d/b; git restore d/b; git gc -q; git log --format=%s"
    )
    assert (code, output.splitlines()[-2:]) == (0, ["two", "one"]), output


def test_a_virtualenv_and_a_pip_install(confined, tmp_path):
    with zipfile.ZipFile(tmp_path / "greet-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("greet.py", "print('hello')")
        wheel.writestr("greet-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: greet\nVersion: 1\n")
        wheel.writestr("greet-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("greet-1.dist-info/RECORD", "")
    install = "env/bin/pip install -q --no-index --disable-pip-version-check $T/*.whl"
    code, output = confined(
        f"'{sys.executable}' -m venv env && {install} && env/bin/python -m greet", readable=(tmp_path,)
    )
    assert (code, output.splitlines()[-1]) == (0, "hello"), output


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_an_npm_install(confined, tmp_path):
    (tmp_path / "package").mkdir()
    (tmp_path / "package/package.json").write_text(json.dumps({"name": "greet", "version": "1.0.0"}))
    (tmp_path / "package/index.js").write_text("console.log('hello')")
    archive = shutil.make_archive(tmp_path / "greet", "gztar", tmp_path, "package")
    install = f"npm install --offline --no-audit --no-fund --no-update-notifier {archive}"
    code, output = confined(
        f"echo {{}} > package.json && {install} && node -e 'require(\"greet\")'", readable=(tmp_path,)
    )
    assert (code, output.splitlines()[-1]) == (0, "hello"), output


def test_terminals_sockets_and_shared_memory(confined):
    code = """
import multiprocessing, os, pty, socket, tempfile, termios
leader, follower = pty.openpty()
termios.tcgetattr(os.open(os.ttyname(follower), os.O_RDWR | os.O_NOCTTY))
socket.socket(socket.AF_UNIX).bind(os.path.join(tempfile.mkdtemp(), "s" * 35))
multiprocessing.Lock()
os.listdir("..")
print("fine", file=open("/dev/stdout", "w"), flush=True)
"""
    assert confined(python(code)) == (0, "fine\n")


def test_the_macos_profile_puts_nearer_rules_later_and_paths_outside_its_text():
    confinement = Confinement(writable=(Path('/j"aw/work'),), hidden=(Path('/j"aw'),))
    *parameters, _, profile = sandbox_command(confinement, access_rules(confinement, {"HOME": "/nobody"}))
    paths = dict(word.split("=", 1) for word in parameters if "=" in word)
    assert 'j"aw' not in profile
    for name, path in paths.items():
        profile = profile.replace(f'(param "{name}")', path)
    assert "(deny file-read-data (subpath /nobody))" in profile
    assert profile.index("(deny network-outbound") < profile.index('(remote unix-socket (subpath /j"aw/work))')
    assert '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))' in profile
    for operation in ("file-read-data", "file-write*"):
        closed = profile.index(f'(deny {operation} (subpath /j"aw))')
        assert closed < profile.index(f'(allow {operation} (subpath /j"aw/work))')
