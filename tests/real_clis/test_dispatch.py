"""`jaw dispatch` to the real CLIs."""

import json
import re
from pathlib import Path

import pytest

from tests.real_clis.models import answers_in, by_run, done, everything_in, on, say, shell, tool, usage_of, write
from tests.real_clis.project import CHORES, make_project, state_of
from tests.support.agent_clis import RUNTIMES
from tests.support.mock_script import Reply
from tests.support.repos import commit, git, make_repo


def dispatch(panel, text, *flags, cwd=None, status=0):
    ended = panel.jaw("dispatch", "--agent", "Backend", "--task", text, *flags, "--json", cwd=cwd, check=False)
    assert ended.returncode == status, ended
    return json.loads(ended.stdout)


def follow_up(panel, task, text):
    panel.jaw("team", "tasks", "reply", task["team"], task["id"], text)
    [ended] = panel.json("team", "tasks", "wait", task["team"], task["id"])
    return ended


DENIED = re.compile("Permission denied|Read-only file system|No such file")


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_works_confined_in_a_repository_and_resumes(panel_with, models, tmp_path, runtime):
    panel, repo = panel_with(runtime), make_project(tmp_path / "project")
    before = state_of(repo)
    panel.jaw("employee", "edit", "Backend", *on(runtime))
    outside = [repo / "outside.txt", repo / ".git/outside.txt", panel.home / "outside.txt"]
    models.parts["Backend"] = by_run(
        write("greeting.txt", "hello")
        + shell(f"LC_ALL=C sh -c 'touch {' '.join(map(str, outside))}; cat {panel.home}/boss-token' > denied.txt 2>&1")
        + shell("sh chores.sh")
        + tool("send_message", to="user", body="Nearly there.")
        + say("The greeting is in.\nTASK_DONE: greeted"),
        shell("cat greeting.txt greeting.txt > twice.txt") + done("doubled"),
    )

    task = dispatch(panel, "Add a greeting.", cwd=repo)

    assert (task["status"], task["result"]) == ("done", "The greeting is in.\n\ngreeted")
    assert task["files"] == ["chores.txt", "denied.txt", "greeting.txt", "side.txt"]
    assert git(repo, "rev-parse", task["branch"]) == task["commit"]
    assert git(repo, "show", f"{task['commit']}:greeting.txt") == "hello"
    assert git(repo, "show", f"{task['commit']}:chores.txt").splitlines() == [
        f"chores/{name}.sh: ok" for name in sorted(CHORES)
    ]
    assert len(DENIED.findall(git(repo, "show", f"{task['commit']}:denied.txt"))) == len(outside) + 1
    assert not [path for path in outside if path.exists()]
    assert [each["body"] for each in panel.json("team", "inbox", "peek", task["team"])] == ["Nearly there."]
    assert usage_of(panel.json("run", "list")) == models.usage() == (500, 50)

    again = follow_up(panel, task, "Say it twice.")

    assert again["result"] == "doubled"
    assert git(repo, "show", f"{again['commit']}:twice.txt") == "hello\nhello"
    resumed = models.conversations[-1]
    assert answers_in(resumed) == ["The greeting is in.\nTASK_DONE: greeted"]
    assert all(part in resumed.prompt for part in ("Say it twice.", "> The greeting is in.", "> Add a side file"))
    assert usage_of(panel.json("run", "list")) == models.usage() == (700, 70)
    assert panel.json("team", "status", task["team"])["spent_tokens"] == 770
    assert panel.token not in everything_in(resumed)
    assert state_of(repo) == before
    unpacked = [path.relative_to(panel.home).parts[0] for path in panel.home.rglob(".extraction-complete")]
    assert unpacked == (["unpacked"] if runtime == "copilot" else [])


@pytest.mark.parametrize("runtime", ["claude", "codex"])  # the test above resumes every CLI once
def test_corrections_go_on_in_one_session_and_leave_as_one_commit(panel_with, models, repo, runtime):
    panel = panel_with(runtime)
    panel.jaw("employee", "edit", "Backend", *on(runtime))
    commit(repo, {"setup.txt": "x\n"}, "chore: set up")
    keep = "git add -A && git commit --allow-empty -m"
    models.parts["Backend"] = by_run(
        shell(f"echo hello > greeting && {keep} 'feat: greet'") + done("greets"),
        shell("echo world >> greeting") + done("greets the world"),
        shell(f"echo doc > doc && {keep} 'feat: greet the world'") + done("greets the world, with a doc"),
    )

    task = dispatch(panel, "hey add a greeting", cwd=repo)
    first = panel.json("team", "deliver", task["team"], task["id"])
    follow_up(panel, task, "the world too")
    second = panel.json("team", "deliver", task["team"], task["id"])
    follow_up(panel, task, "ok and the docstring too pls")
    panel.jaw("team", "merge", task["team"])

    assert first["branch"] == second["branch"]
    assert [git(repo, "show", f"{first['branch']}~{back}:greeting") for back in (1, 0)] == ["hello", "hello\nworld"]
    [card] = panel.json("team", "tasks", "list", task["team"])
    assert card["result"] == "greets the world, with a doc"
    assert git(repo, "log", "-2", "--format=%s").splitlines() == ["feat: greet the world", "chore: set up"]
    assert [(repo / name).read_text() for name in ("greeting", "doc")] == ["hello\nworld\n", "doc\n"]
    heard = models.heard_from("Backend")
    assert "> chore: set up" in heard[0].prompt
    assert answers_in(heard[-1]) == ["TASK_DONE: greets", "TASK_DONE: greets the world"]
    assert all(part in heard[-1].prompt for part in ("> greets the world", "> feat: greet"))


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_read_only_run_calls_the_panels_tools_and_changes_nothing(panel_with, models, repo, runtime):
    panel = panel_with(runtime)
    panel.jaw("employee", "edit", "Backend", *on(runtime))
    models.parts["Backend"] = (
        shell("cat README.md; echo spoilt > README.md") + tool("list_tasks") + say("{{result}}\nTASK_DONE: looked")
    )

    task = dispatch(panel, "Audit the README.", "--phase", "audit", cwd=repo)

    assert (task["status"], task["files"]) == ("done", [])
    assert "Audit the README." in task["result"]
    looked = models.conversations[-1].results[0]
    assert "# Project" in looked
    assert DENIED.search(looked)


@pytest.mark.parametrize("profile", [on("codex-app"), [*on("acp"), "--command", "opencode acp"]], ids=["app", "acp"])
def test_the_protocol_runtimes_work_and_resume(panel_with, models, repo, profile):
    panel = panel_with("codex", "opencode")
    panel.jaw("employee", "edit", "Backend", *profile, "--env", "OPENAI_API_KEY")
    models.parts["Backend"] = by_run(
        write("a.txt", "first") + tool("send_message", to="user", body="Hello.") + done("written"),
        shell("jaw team list && cp a.txt b.txt") + done("copied"),
    )

    task = dispatch(panel, "Write a file.", cwd=repo)
    again = follow_up(panel, task, "Copy it.")

    assert (task["result"], again["result"]) == ("written", "copied")
    assert git(repo, "show", f"{again['commit']}:b.txt") == "first"
    assert [each["body"] for each in panel.json("team", "inbox", "peek", task["team"])] == ["Hello."]


def test_korean_text_and_paths_reach_codex_intact(panel_with, models, tmp_path):
    repo = make_repo(tmp_path / "내 프로젝트", {"읽어보기.md": "안녕하세요\n"})
    panel = panel_with("codex")
    panel.jaw("employee", "edit", "Backend", *on("codex"), "--instructions", "존댓말로 답하세요.")
    models.parts["Backend"] = shell("cp 읽어보기.md '새 문서.md'; pwd") + say("복사했습니다.\nTASK_DONE: 끝")
    text = '읽어보기.md 를 "새 문서.md" 로 복사해 주세요. `$HOME` 은 그대로 두세요.'

    task = dispatch(panel, text, cwd=repo)

    assert (task["result"], task["files"]) == ("복사했습니다.\n\n끝", ["새 문서.md"])
    assert git(repo, "show", f"{task['commit']}:새 문서.md") == "안녕하세요"
    assert text in models.conversations[-1].prompt
    assert "존댓말로 답하세요." in models.conversations[-1].system


def test_outside_a_repository_the_files_are_artifacts(panel_with, models):
    panel = panel_with("codex")
    models.parts["Backend"] = shell("cat AGENTS.md") + write("report.md", "All is well.") + done("reported")

    task = dispatch(panel, "Write a report.")

    assert (task["team"], task["files"]) == ("scratch", ["report.md"])
    assert {path.name: path.read_text() for path in Path(task["artifacts"]).iterdir()} == {
        "report.md": "All is well.\n"
    }
    assert "Backend" in models.conversations[-1].results[0]
    assert list(panel.cwd.iterdir()) == []


def test_an_agent_that_gives_no_marker_is_asked_once_more(panel_with, models, repo):
    panel = panel_with("claude")
    models.parts["Backend"] = by_run(write("half.txt", "half") + say("I made a start."), say("Anything else?"))

    task = dispatch(panel, "Finish the job.", cwd=repo, status=1)

    assert (task["status"], task["reason"], task["files"]) == ("failed", "no_marker", ["half.txt"])
    assert [run["exit_code"] for run in panel.json("run", "list")] == [0, 0]
    assert answers_in(models.conversations[-1]) == ["I made a start."]
    assert "no end marker" in models.conversations[-1].prompt


@pytest.mark.parametrize(
    "runtime", ["claude", "codex", "gemini"]
)  # tests/employees/runtimes has every CLI's own wording
def test_a_cli_that_is_not_logged_in_says_how_to_log_in(panel_with, repo, runtime):
    panel = panel_with(runtime, logged_in=False)

    ended = panel.jaw("dispatch", "--agent", "Backend", "--task", "Say hello.", cwd=repo, check=False)

    assert ended.returncode == 1
    assert f"{runtime} is not logged in" in ended.stderr
    assert f"run `{runtime}" in ended.stderr.lower()
    assert [run["trouble"] for run in panel.json("run", "list")] == ["login"]


def test_a_refused_key_ends_the_run_before_the_clis_minutes_of_retries(panel_with, models, repo):
    panel = panel_with("claude")
    models.parts["Backend"] = Reply(status=401)

    task = dispatch(panel, "Say hello.", cwd=repo, status=1)

    assert (task["status"], task["reason"]) == ("failed", "login")
    assert len(models.conversations) < 11  # as many as Claude makes when it is left to it
    assert len(task["runs"]) == 1


def test_a_missing_cli_says_how_to_install_it_and_works_once_it_is_there(panel_with, models, repo):
    panel = panel_with("claude", start=False)
    program, put_away = panel.bin / "claude", panel.root / "claude"
    program.rename(put_away)
    panel.start().jaw("employee", "edit", "Backend", *on("claude"))
    models.parts["Backend"] = done("hello")

    task = dispatch(panel, "Say hello.", cwd=repo, status=1)

    assert task["reason"] == "runtime_missing"
    assert "claude is not installed" in task["detail"]
    assert "@anthropic-ai/claude-code" in task["detail"]

    put_away.rename(program)
    panel.jaw("team", "tasks", "retry", task["team"], task["id"])

    assert panel.json("team", "tasks", "wait", task["team"], task["id"])[0]["result"] == "hello"
