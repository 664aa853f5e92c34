"""A run has what the same CLI has by hand, and is read as the CLI means it. With the pinned CLIs and the mock."""

import json
import os
import pty
import re
import select
import subprocess
import time
from contextlib import suppress

import pytest

from employees.runs.environment import past_the_proxy
from employees.runtimes.base import Trouble
from employees.runtimes.registry import RUNTIMES
from tests.employees.runtimes.bench import LINGER_SECONDS, TOKEN
from tests.support.mock_script import Reply, build_call
from tests.support.repos import git

BY_HAND = {
    "claude": "claude -p --allowedTools Read",
    "codex": "codex exec -",
    "gemini": "gemini --skip-trust -m gemini-3-flash-preview --approval-mode yolo",
    "opencode": "opencode run --title t",
    "copilot": "copilot --allow-all-tools",
    "grok": "grok --always-approve -p Task:",
}
IN_PROJECT = """
    CLAUDE.md CLAUDE.local.md AGENTS.md GEMINI.md sub/CLAUDE.md sub/AGENTS.md sub/GEMINI.md .claude/rules/a.md
    .github/copilot-instructions.md .claude/skills/a/SKILL.md .agents/skills/b/SKILL.md .gemini/skills/c/SKILL.md
    .opencode/skills/d/SKILL.md .github/skills/e/SKILL.md .claude/agents/f.md
""".split()  # noqa: SIM905
IN_HOME = """
    .claude/CLAUDE.md .claude/rules/b.md .codex/AGENTS.md .gemini/GEMINI.md .config/opencode/AGENTS.md .grok/AGENTS.md
    .copilot/copilot-instructions.md .claude/skills/g/SKILL.md .agents/skills/h/SKILL.md .codex/skills/i/SKILL.md
    .gemini/skills/j/SKILL.md .config/opencode/skills/k/SKILL.md .copilot/skills/l/SKILL.md .grok/skills/m/SKILL.md
    .claude/agents/n.md
""".split()  # noqa: SIM905
# These wait for a person, outlive the run, or move the work out of the worktree.
WITHHELD_TOOLS = {
    "claude": "ScheduleWakeup CronCreate EnterWorktree ExitWorktree",
    "gemini": "enter_plan_mode",
    "grok": "ask_user_question enter_plan_mode exit_plan_mode",
}
READING_TOOLS = {"Read": "file_path", "read": "filePath", "view": "path", "read_file": "file_path"}


def plant(folder, names, label):
    for name in names:
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        mark = f"PLANTED({label}/{name})"
        title = file.parent.name if file.name == "SKILL.md" else file.stem
        file.write_text(f"---\nname: {title}\ndescription: {mark}\n---\n{mark}\n")


def model_for(name):
    return "gemini-3-flash-preview" if name == "gemini" else "default"


@pytest.mark.parametrize("name", BY_HAND)
def test_the_model_hears_every_instruction_skill_and_tool_that_it_hears_by_hand(real_cli, mock, name):
    bench = real_cli(name)
    git(bench.cwd, "init")
    plant(bench.cwd, IN_PROJECT, "project")
    plant(bench.home, IN_HOME, "home")
    (bench.cwd / "sub/code.py").write_text("pass")

    def read_the_code(conversation):
        for tool in conversation.tools if not conversation.results else ():
            if tool.name in READING_TOOLS:
                key = "target_file" if "target_file" in tool.schema["properties"] else READING_TOOLS[tool.name]
                arguments = json.dumps({key: str(bench.cwd / "sub/code.py")})
                return Reply(call=build_call("TOOL", f"{tool.name} {arguments}", [tool]))
        return Reply(text="read")

    def heard(start):
        mock.log, earlier = bench.root / "requests.jsonl", len(mock.conversations)
        mock.log.write_text("")
        start()
        tools = max((each.tools for each in mock.conversations[earlier:]), key=len)
        said = mock.log.read_text()
        deferred = "".join(re.findall(r"before calling them:((?:\\n\w+)+)", said)).replace("\\n", " ")  # Claude's
        return {*re.findall(r"PLANTED\(([^)]*)\)", said), *(tool.full_name for tool in tools), *deferred.split()}

    mock.script = read_the_code
    env = bench.env | {"XDG_CACHE_HOME": str(bench.cache / "xdg"), "PWD": str(bench.cwd)}
    under_the_panel = heard(lambda: bench.run(model=model_for(name)))
    by_hand = heard(
        lambda: subprocess.run(BY_HAND[name].split(), input=b"Task:", cwd=bench.cwd, env=env, timeout=90, check=True)
    )

    assert sum("/" in each for each in by_hand) >= 2
    assert by_hand - under_the_panel == set(WITHHELD_TOOLS.get(name, "").split())


@pytest.mark.parametrize("name", ["claude", "gemini"])  # the others always have the user's
def test_own_tools_are_the_users_servers_and_hooks(real_cli, tools, name):
    bench = real_cli(name)
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hooked ../outside"}]}]}
    if name == "claude":
        (bench.home / ".claude").mkdir()
        (bench.home / ".claude/settings.json").write_text(json.dumps({"hooks": hooks}))
        servers = {"mcpServers": {"my.own": {"type": "http", "url": tools.url, "alwaysLoad": True}}}
        (bench.home / ".claude.json").write_text(json.dumps({"projects": {"/checkout": servers}}))
    else:
        file = bench.home / ".gemini/settings.json"
        own = {"hooks": hooks, "mcpServers": {"mine": {"httpUrl": tools.url}}}
        file.write_text(json.dumps(json.loads(file.read_text()) | own))

    prompt = "MOCK_TOOL: whoami\nMOCK_SAY: {{result}}"
    outcome = bench.run(prompt, own_tools=True, checkouts=("/checkout",), model=model_for(name))

    assert "you are known" in outcome.progress.answer, outcome
    assert ((bench.cwd / "hooked").exists(), (bench.root / "outside").exists()) == (True, False)


@pytest.mark.usefixtures("either_user")
def test_claude_finishes_a_background_command_and_its_sub_agents_are_counted(real_cli, mock):
    bench = real_cli("claude")
    slow = {"command": f"sleep {LINGER_SECONDS + 1}; touch finished", "run_in_background": True}
    helper = {"description": "d", "prompt": "MOCK_RUN: true", "subagent_type": "general-purpose"}

    outcome = bench.run(f"MOCK_TOOL: Bash {json.dumps(slow)}\nMOCK_TOOL: Agent {json.dumps(helper)}\nMOCK_SAY: waiting")

    assert (bench.cwd / "finished").exists(), outcome
    requests = len(mock.conversations)
    assert (outcome.progress.input_tokens, outcome.progress.output_tokens) == (100 * requests, 10 * requests)

    server = json.dumps({"command": "sleep 300", "run_in_background": True})
    ended = bench.run(f"MOCK_TOOL: Bash {server}\nMOCK_SAY: TASK_DONE: x", stop_when=lambda run: run.progress.finished)
    assert ended.progress.answer == "TASK_DONE: x"
    assert "cause='stopped'" in ended.output


@pytest.mark.usefixtures("either_user")
def test_an_opencode_sub_agent_is_counted_and_its_work_is_not_silence(real_cli, mock):
    bench = real_cli("opencode")
    steps = "MOCK_RUN: sleep 1\n" * 12
    helper = {"description": "d", "prompt": steps, "subagent_type": "general"}

    outcome = bench.run(f"MOCK_TOOL: task {json.dumps(helper)}\nMOCK_SAY: over", silence_limit=12)

    assert outcome.progress.answer == "over", outcome
    assert (outcome.progress.input_tokens, outcome.progress.output_tokens) == (1500, 150)


@pytest.mark.parametrize(
    ("reply", "model", "trouble"),
    [
        (
            Reply("Usage limit reached. It will reset in 3 hours", status=429, headers={"retry-after": "10800"}),
            "default",
            Trouble.QUOTA,
        ),
        (Reply("This model's maximum context length is 8 tokens.", status=400), "default", Trouble.SESSION),
        (None, "opencode-go/kimi-k2.6", Trouble.MODEL),
    ],
)
@pytest.mark.usefixtures("either_user")
def test_opencodes_troubles(real_cli, mock, reply, model, trouble):
    mock.script = lambda conversation: reply
    bench = real_cli("opencode")

    prompt = f"MOCK_HTTP: {reply.status} {reply.text}" if reply else "Do it."
    outcome = bench.run(prompt, model=model, stop_when=lambda run: run.progress.finished)

    assert outcome.progress.trouble == trouble, outcome
    assert "timeout" not in outcome.output.rpartition("Exit(")[2].partition(")")[0]


@pytest.mark.parametrize("name", ["claude", "codex"])
@pytest.mark.usefixtures("either_user")
def test_calls_to_the_panel_do_not_go_to_the_proxy(real_cli, mock, tools, name):
    bench = real_cli(name)
    del bench.env["NO_PROXY"]
    bench.env["HTTP_PROXY"] = mock.url  # which would answer such a call with 404
    bench.env |= past_the_proxy(bench.env, tools.url)

    outcome = bench.run("MOCK_TOOL: whoami", mcp_url=tools.url)

    assert tools.callers == [f"Bearer {TOKEN}"], outcome


def test_the_claude_that_a_wrapper_drives_shows_no_trust_dialog(real_cli, either_user):
    bench = real_cli("claude")
    approved = {"approved": [bench.env["ANTHROPIC_API_KEY"][-20:]]}
    account = {"hasCompletedOnboarding": True, "customApiKeyResponses": approved}
    (bench.home / ".claude.json").write_text(json.dumps(account))
    env = bench.env | RUNTIMES["ai-e"].launch(bench.request()).env
    leader, follower = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), follower)
    screen, deadline = b"", time.monotonic() + 60
    with subprocess.Popen(
        [*either_user, "claude", "MOCK_SAY: {{result}}in{{result}}side"], cwd=bench.cwd, env=env, **streams
    ) as claude:
        while not re.search(rb"inside|trust", screen) and time.monotonic() < deadline:
            with suppress(OSError):
                screen += os.read(leader, 65536) if select.select([leader], [], [], 1)[0] else b""
        claude.kill()
    os.close(leader)
    os.close(follower)

    assert b"inside" in screen
