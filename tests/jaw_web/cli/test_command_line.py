"""What the command does before it asks a panel anything."""

import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaw_web.cli import catalog, output
from jaw_web.cli.command import COMMANDS
from jaw_web.cli.failure import Failure
from jaw_web.cli.help import overview
from tests.support.programs import CHECKOUT, JAW

examples = settings(derandomize=True, max_examples=100, deadline=None, database=None)


@pytest.fixture
def jaw(tmp_path):
    def run(*args, program=(JAW,), **env):
        env = {"HOME": str(tmp_path), "JAW_HOME": str(tmp_path / "data"), "LANG": "C.UTF-8", "PATH": "", **env}
        return subprocess.run([*program, *args], env=env, capture_output=True, text=True, stdin=subprocess.DEVNULL)

    return run


def parse(*argv):
    words, rest = catalog.split(list(argv))
    return catalog.find(words).parse(rest)


def test_without_a_panel_the_status_is_3_and_the_next_step_is_named(jaw):
    done = jaw("dispatch", "--agent", "Frontend", "--task", "x", "--json")
    assert (done.returncode, done.stdout) == (3, "")
    assert "jaw serve" in done.stderr


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("", "dispatch"),
        ("team task list t", "Did you mean `jaw team tasks`?"),
        ("dispatch --agent A", "--task"),
        ("dispatch --agent --task x", "--agent needs a value"),
        ("team tasks get t abc", "“abc” is not a number"),
        ("team tasks create t title --priorty 1", "--priorty"),
        ("team tasks wait t --timeout -1", "--timeout"),
        ("team list --port 70000", "65535"),
        ("team serve name --var novalue", "KEY=VALUE"),
        ("team tasks create t - --desc -", "Only one text"),
    ],
)
def test_a_wrong_line_exits_2_and_says_what_is_wrong(jaw, line, said):
    done = jaw(*line.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr


def test_help_and_version(jaw):
    assert "--depends-on ID,ID" in jaw("help", "team", "tasks", "create").stdout
    assert "broadcast" in jaw("team", "inbox", "--help").stdout
    assert re.fullmatch(r"jaw \d+\.\d+\.\d+\n", jaw("--version").stdout)


def test_every_command_has_help_and_is_in_the_manual(capsys):
    overview("")
    manual = "".join((CHECKOUT / "docs" / page).read_text() for page in ("cli.md", "employees.md"))
    for name, command in COMMANDS.items():
        with pytest.raises(SystemExit):
            parse(*name.split(), "--help")
        assert f"usage: jaw {name}" in capsys.readouterr().out
        assert f"`{name}" in manual
        assert [option for option, _ in command.arguments if option.startswith("--") and option not in manual] == []


def test_a_call_imports_nothing_heavy(jaw):
    done = jaw("team", "tasks", "list", "t", program=(sys.executable, "-X", "importtime", "-m", "jaw_web.cli"))
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "jaw_web.cli.commands.tasks" in imported
    assert not imported & {"django", "http.client", "ssl", "typing", "shutil", "subprocess", "dataclasses"}


def test_json_and_port_stand_anywhere():
    expected = {"team": "t", "json": True, "port": 9}
    assert parse("--json", "team", "--port", "9", "status", "t") == expected
    assert parse("team", "status", "--port=9", "t", "--json") == expected


@pytest.mark.parametrize("text", ["- one\n- two", "-v is broken", "-x", "--force is ignored", "--a=b c", "---", "-1"])
def test_text_may_begin_with_a_dash(text):
    assert parse("team", "tasks", "create", "t", text, "--desc", text) == {
        "team": "t",
        "title": text,
        "description": text,
    }


def test_a_text_that_is_an_options_name_follows_two_dashes():
    assert parse("team", "inbox", "broadcast", "t", "--", "--json") == {"team": "t", "body": "--json"}
    with pytest.raises(Failure, match="unrecognized arguments: extra"):
        parse("team", "status", "t", "extra")


def test_paths_become_absolute_and_an_empty_value_clears_a_list(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given_line = parse("team", "edit", "t", "--writable", "out", "--copy", "", "--no-v1", "--approval")
    assert given_line == {"team": "t", "writable": [str(tmp_path / "out")], "copy": [], "v1": False, "approval": True}


def test_tables_align_with_korean_text():
    assert output.table([("로그인", 1), ("login", 2)], "NAME", "N").splitlines() == [
        "NAME    N",
        "로그인  1",
        "login   2",
    ]


@examples
@given(st.text(st.sampled_from("\x1b[]0;\x07\x9b\r\x08\u202em2Ja한\n\t")))
def test_no_text_reaches_the_terminal_with_a_control_in_it(text):
    assert output.harmless(text).replace("\n", "").replace("\t", "").isprintable()


@examples
@given(st.text("a한\u0301 "), st.integers(1, 12))
def test_clipped_text_fits(text, cells):
    assert output.width(output.clip(text, cells)) <= cells


def test_the_skill_goes_to_the_clis_that_the_user_has(jaw, tmp_path):
    assert "--dir" in jaw("skill", "install").stderr
    (tmp_path / ".claude").mkdir()
    assert jaw("skill", "install").returncode == 0
    [installed] = tmp_path.glob(".*/skills/*/SKILL.md")
    assert installed == tmp_path / ".claude/skills/jaw-team/SKILL.md"
    assert installed.read_text() == jaw("skill", "show").stdout
    assert "name: jaw-team" in installed.read_text()
