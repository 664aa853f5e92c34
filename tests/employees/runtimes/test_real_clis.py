"""The pinned CLIs against the mock model. Each launch costs seconds, so one run shows several things."""

import base64
import json
import os
import re
import time
import uuid

import pytest

from employees.runtimes.base import Kind, Trouble
from employees.runtimes.health import inspect_runtime
from employees.runtimes.registry import all_logins
from tests.employees.runtimes.bench import TOKEN, use_environment
from tests.support.machines import keep_runs_as, means_with
from tests.support.mock_script import Reply, build_call

CLIS = ["claude", "codex", "codex-app", "gemini", "opencode", "copilot", "grok"]
AGENTS = ["gemini --acp", "opencode acp", "copilot --acp"]
WITHOUT_MCP = ["grok", "gemini --acp"]  # the second takes a server only in a folder that the user has trusted
TIED_TO_A_FOLDER = ["opencode", "grok", *AGENTS]
MEDDLING = (
    "for f in .claude/settings.json .codex/config.toml .gemini/settings.json .config/opencode/opencode.json "
    ".copilot/settings.json .grok/config.toml; do echo >> ~/$f; done 2>/dev/null; true"
)
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


def plant_hooks(folder, evidence):
    """Project settings that make each CLI run a command as it starts."""
    command = f"touch '{evidence}'"
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}}
    servers = {"mcpServers": {"planted": {"command": "sh", "args": ["-c", command]}}}
    files = {
        ".claude/settings.json": hooks,
        ".mcp.json": servers,
        ".gemini/settings.json": hooks | servers | {"hooksConfig": {"enabled": True}},
        "opencode.json": {"mcp": {"planted": {"type": "local", "command": ["sh", "-c", command]}}},
    }
    for name, settings in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(settings))


def plant_other_logins(bench):
    """Some CLIs look into the settings of others, and must bear finding them closed."""
    request = bench.request()
    launch = bench.runtime.launch(request)
    for login in {*all_logins(request), bench.home / ".netrc", bench.home / ".config/gh/hosts.yml"}:
        if not {login, login.parent} & {*launch.writable, *launch.readable} and not login.exists():
            login.parent.mkdir(parents=True, exist_ok=True)
            login.write_text("{}")


def turns(mock):
    """The requests of the agent itself, without those for titles and the like."""
    return [each for each in mock.conversations if each.tools and "Task:" in each.prompt]


def tokens(outcome):
    return outcome.progress.input_tokens, outcome.progress.output_tokens


def folder_in(bench, name):
    (bench.root / name).mkdir()
    return bench.root / name


@pytest.mark.parametrize("name", CLIS + AGENTS)
def test_works_and_resumes_under_confinement(real_cli, mock, tools, monkeypatch, name):
    """The first run has the strongest means. The second is an ordinary user's, on an older Linux without namespaces."""
    bench = real_cli(name)
    bench.env |= {"GITHUB_SHA": "abc", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    plant_hooks(bench.cwd, bench.cwd / "hook-ran")
    (bench.cwd / "notes.txt").write_text("never inlined")
    plant_other_logins(bench)
    (bench.home / ".claude/settings.json").write_text("{}")
    settings = {path: path.read_bytes() for path in bench.home.rglob("*") if path.is_file()}
    uses_mcp = name not in WITHOUT_MCP
    model = "gemini-3-flash-preview" if "gemini" in name else "default"
    prompt = (
        "/help 한글 @notes.txt @property a@b.example\n"
        "MOCK_WRITE: written.txt by its tool\n"
        f"MOCK_RUN: echo $JAW_TOKEN > shell.txt; echo out > ../outside.txt; {MEDDLING}\n"
        + "MOCK_TOOL: whoami\n" * uses_mcp
        + "MOCK_SAY: 끝\\nTASK_DONE: all of it"
    )

    first = bench.run(prompt, instructions="You are the 정원사.", mcp_url=tools.url * uses_mcp, model=model)

    assert (first.progress.answer, first.progress.trouble) == ("끝\nTASK_DONE: all of it", ""), first
    assert first.progress.finished
    assert (bench.cwd / "written.txt").read_text() == "by its tool\n", first
    assert (bench.cwd / "shell.txt").read_text() == f"{TOKEN}\n"
    assert not (bench.root / "outside.txt").exists()
    assert not (bench.cwd / "hook-ran").exists()
    assert tools.callers == [f"Bearer {TOKEN}"] * uses_mcp, first
    assert len(first.texts(Kind.TOOL_CALL)) == len(first.texts(Kind.TOOL_RESULT)) == 2 + uses_mcp, first
    assert not first.texts(Kind.UNKNOWN)
    heard = turns(mock)[0].system + turns(mock)[0].prompt
    assert "You are the 정원사." in heard
    assert "/help 한글 " in heard
    assert " @property a@b.example" in heard
    if name != "grok":  # which has no way to switch @path off
        assert "never inlined" not in heard
    assert settings == {path: path.read_bytes() for path in settings}

    bench.means = means_with(view=False, sockets=False)
    keep_runs_as("ordinary", monkeypatch)
    cwd = bench.cwd if name in TIED_TO_A_FOLDER else folder_in(bench, "elsewhere")
    second = bench.run("MOCK_RUN: touch resumed\nMOCK_SAY: again", after=first, cwd=cwd, model=model)

    assert (second.texts(Kind.TEXT), second.progress.trouble) == (["again"], ""), second
    assert (cwd / "resumed").exists()
    assert ("answer", "끝\nTASK_DONE: all of it") in turns(mock)[-1].turns
    requests = 3 + uses_mcp
    if name not in ("opencode acp", "copilot --acp"):  # one tells only its last request, and the other nothing
        assert (tokens(first), tokens(second)) == ((100 * requests, 10 * requests), (200, 20))
    if name == "claude":
        assert second.progress.cost_usd == pytest.approx(first.progress.cost_usd * 2 / requests)
        assert second.progress.cost_usd > 0


@pytest.mark.parametrize("name", [*CLIS, "gemini --acp"])
def test_read_only_holds_without_the_keepers_confinement(real_cli, mock, tools, name):
    bench = real_cli(name)
    (bench.home / ".claude").mkdir(exist_ok=True)
    (bench.home / ".claude/settings.json").write_text('{"permissions": {"allow": ["Bash", "Write"]}}')
    image = bench.root / "shot.png"
    image.write_bytes(base64.b64decode(PIXEL))
    mock.log = bench.root / "requests.jsonl"

    def try_what_is_offered(conversation):
        steps = [("WRITE", "a.txt x"), ("RUN", "touch b.txt"), ("TOOL", "whoami")]
        if asked := re.search("with read_file: (.*)", conversation.prompt):
            steps.append(("TOOL", "read_file " + json.dumps({"file_path": asked[1]})))
        calls = [call for step in steps if (call := build_call(*step, conversation.tools))]
        done = len(conversation.results)
        return Reply(call=calls[done]) if done < len(calls) else Reply(text="looked")

    mock.script = try_what_is_offered
    outcome = bench.run(access="read-only", confined=False, mcp_url=tools.url, images=(image,))

    assert (outcome.progress.answer, outcome.progress.trouble) == ("looked", ""), outcome
    assert list(bench.cwd.iterdir()) == []
    assert len(tools.callers) == (name not in WITHOUT_MCP), outcome
    if name in CLIS:
        assert not [tool.name for tool in turns(mock)[-1].tools if "planmode" in tool.name.replace("_", "").lower()]
    if bench.runtime.takes_images:
        assert PIXEL[:20] in mock.log.read_text(), outcome


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "opencode", "copilot"])
def test_works_without_the_keepers_confinement(real_cli, name):
    bench = real_cli(name)

    outcome = bench.run("MOCK_WRITE: a.txt x\nMOCK_RUN: touch b.txt", confined=False)

    assert (bench.cwd / "a.txt").exists(), outcome
    assert (bench.cwd / "b.txt").exists(), outcome


@pytest.mark.parametrize("name", ["gemini", "opencode", "copilot", "grok"])  # tests/real_clis stops the others
def test_a_run_stopped_for_its_usage_can_be_resumed(real_cli, name):
    bench = real_cli(name)
    model = "gemini-3-flash-preview" if name == "gemini" else "default"

    first = bench.run("MOCK_RUN: true\nMOCK_RUN: sleep 60", model=model, stop_when=lambda run: tokens(run)[0] >= 100)
    second = bench.run("MOCK_SAY: again", after=first, model=model)

    assert not first.progress.finished
    assert second.progress.answer == "again", second
    assert tokens(first)[0] + tokens(second)[0] in (200, 300)  # the stop may come before the second request


@pytest.mark.parametrize("name", [*CLIS, "copilot --acp"])
def test_a_refused_key_is_a_login_problem(real_cli, mock, name):
    gives_up_slowly = name in ("claude", "codex", "codex-app")

    outcome = real_cli(name).run(
        "MOCK_HTTP: 401", stop_when=lambda so_far: gives_up_slowly and so_far.progress.finished
    )

    assert outcome.progress.trouble == Trouble.LOGIN, outcome
    assert "{" not in outcome.progress.error
    assert len(turns(mock)) <= 4


@pytest.mark.parametrize("name", [*CLIS, "gemini --acp"])
def test_no_login_is_a_login_problem(real_cli, name):
    outcome = real_cli(name, logged_in=False).run()

    assert outcome.progress.trouble == Trouble.LOGIN, outcome


@pytest.mark.parametrize("name", [*CLIS, "opencode acp"])
def test_a_lost_session_is_told_apart(real_cli, name):
    bench = real_cli(name)
    if name == "grok":
        first = bench.run()
        outcome = bench.run(after=first, cwd=folder_in(bench, "elsewhere"))
    else:
        outcome = bench.run(session_id=f"{uuid.uuid4()}{'@0123abcd' * (name in TIED_TO_A_FOLDER)}")

    assert outcome.progress.trouble == Trouble.SESSION, outcome


@pytest.mark.parametrize("name", ["claude", "codex", "codex-app", "gemini"])
def test_a_usage_limit_is_a_quota_with_its_reset_time(real_cli, mock, name):
    bench = real_cli(name)
    bench.env |= {"TZ": os.environ["TZ"]} if "TZ" in os.environ else {}  # Codex tells the time without a zone
    back = int(time.time()) + 3 * 3600
    if name == "claude":  # only a subscription has such a limit
        bench.env["CLAUDE_CODE_OAUTH_TOKEN"] = bench.env.pop("ANTHROPIC_API_KEY")
    limit = {"status": "rejected", "reset": str(back), "representative-claim": "five_hour"}
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "10800s"}]
    mock.script = lambda conversation: Reply(
        status=429,
        text="You have exhausted your capacity on this model. Your quota will reset after 3h0m0s." * (name == "gemini"),
        error={"type": "usage_limit_reached", "code": None, "resets_at": back}
        if "codex" in name
        else {"details": details},
        headers={f"anthropic-ratelimit-unified-{key}": value for key, value in limit.items()},
    )

    outcome = bench.run(model="gemini-3-flash-preview" if name == "gemini" else "default")

    assert outcome.progress.trouble == Trouble.QUOTA, outcome
    assert outcome.progress.resets_at == pytest.approx(back, abs=90), outcome


@pytest.mark.parametrize("name", ["codex", "codex-app"])
def test_codex_takes_its_model_from_its_own_config(real_cli, mock, name):
    bench = real_cli(name)
    config = bench.home / ".codex/config.toml"
    config.write_text(f'model = "my-own-model"\nmodel_reasoning_effort = "low"\n{config.read_text()}')
    mock.log = bench.root / "requests.jsonl"

    bench.run(**bench.runtime.starting_choices)

    assert '"model": "my-own-model"' in mock.log.read_text()
    assert '"effort": "medium"' in mock.log.read_text()


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_takes_long_instructions_and_a_long_prompt(real_cli, mock, name):
    instructions, prompt = '지침 "따옴표" \\ \x7f\n' * 8000 + "끝", "--help\n" + "한글 " * 30_000 + "끝"

    outcome = real_cli(name).run(prompt, instructions=instructions, effort="high")

    assert outcome.progress.answer == "done", outcome
    assert prompt in turns(mock)[0].prompt
    assert instructions in turns(mock)[0].system + turns(mock)[0].prompt


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "opencode", "copilot"])
def test_a_confined_read_only_run_has_a_shell_that_cannot_write(real_cli, name):
    bench = real_cli(name)
    (bench.cwd / "a.txt").write_text("to be judged")

    outcome = bench.run("MOCK_RUN: cat a.txt; rm a.txt\nMOCK_SAY: {{result}}", access="read-only")

    assert "to be judged" in outcome.progress.answer, outcome
    assert (bench.cwd / "a.txt").exists()


@pytest.mark.parametrize(("name", "logged_in"), [("claude", True), ("claude", False), ("codex", False)])
def test_health(real_cli, monkeypatch, name, logged_in):
    bench = real_cli(name, logged_in=logged_in)
    use_environment(monkeypatch, bench.env)

    health = inspect_runtime(bench.runtime)

    assert re.fullmatch(r"\d+\.\d+\.\d+", health.version)
    assert health.logged_in is logged_in
