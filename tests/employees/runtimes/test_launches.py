"""What needs no real CLI: the registry, the health check, and the runtimes known from their documents."""

import json
import os
import subprocess
import sys

import pytest

from employees.keeper.credentials import credential_stores
from employees.roster.availability import default_runtime
from employees.runtimes.base import Trouble
from employees.runtimes.health import Health, inspect_runtime
from employees.runtimes.registry import RUNTIMES, get_runtime, is_installed
from jaw_web.errors import Invalid
from tests.employees.runtimes.bench import Bench, use_environment
from tests.support.programs import CHECKOUT

UNTESTED = [name for name, runtime in RUNTIMES.items() if not runtime.tested]


def install(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


def standing_in(root, name, script):
    bench = Bench(root, name)
    install(root, bench.runtime.binary, script)
    bench.env["PATH"] = f"{root}:{os.defpath}"
    return bench


def argv(root, name, *prompt, **changes):
    bench = Bench(root, name)
    return bench.runtime.launch(bench.request(*prompt, **changes)).argv


def test_an_unknown_runtime_lists_the_known():
    with pytest.raises(Invalid, match=r"'clod'.*claude, codex.*command"):
        get_runtime("clod")


@pytest.mark.parametrize("name", ["gemini", "copilot"])
def test_a_folder_that_the_cli_would_cut_at_its_comma_is_refused(tmp_path, name):
    (tmp_path / "a,b").mkdir()
    with pytest.raises(Invalid, match="holds a comma"):
        argv(tmp_path / "a,b", name)


def test_the_default_is_the_first_that_is_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert default_runtime() == "claude"

    install(tmp_path, "copilot", "")
    install(tmp_path, "gemini", "")

    assert default_runtime() == "gemini"
    commands = ["gemini --acp", "./in-the-worktree", "absent", "'"]
    assert [is_installed(RUNTIMES["acp"], command) for command in commands] == [True, True, False, False]


def test_runtimes_import_no_django():
    code = "import sys, employees.runtimes.registry, employees.runtimes.stream; sys.exit('django' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", code], cwd=CHECKOUT, check=False).returncode == 0


def test_health_says_what_to_do(tmp_path, monkeypatch):
    use_environment(monkeypatch, {"PATH": str(tmp_path)})
    codex, path = RUNTIMES["codex"], str(tmp_path / "codex")
    assert inspect_runtime(codex) == Health(False, advice=codex.install_hint)

    install(tmp_path, "codex", 'echo codex-cli 0.177.4; [ "$1" = --version ]')
    assert inspect_runtime(codex) == Health(True, path, "0.177.4", False, "Run `codex login`.")

    install(tmp_path, "codex", "echo codex-cli 0.177.4")
    assert inspect_runtime(codex) == Health(True, path, "0.177.4", True)

    install(tmp_path, "codex", "exit 127")
    assert "exited with status 127" in inspect_runtime(codex).advice


@pytest.mark.parametrize("name", UNTESTED)
def test_read_only_never_switches_approvals_off_without_confinement(tmp_path, name):
    approvals_off = {"--force", "--dangerously-skip-permissions", "--trust-all-tools", "--permission-mode=acceptEdits"}

    assert approvals_off & set(argv(tmp_path, name))
    assert not approvals_off & set(argv(tmp_path, name, access="read-only", confined=False))


@pytest.mark.parametrize("name", ["cursor", "agy"])
def test_a_prompt_too_long_for_an_argument_travels_in_a_file(tmp_path, name):
    assert argv(tmp_path, name, "--help")[-1].endswith("Be brief.\n\nTask:\n--help")

    pointer = argv(tmp_path, name, "가" * 50_000)[-1]

    (file,) = tmp_path.glob("run-*/task.md")
    assert str(file) in pointer
    assert file.read_text().endswith("가" * 50_000)


def test_cursors_effort_is_a_suffix_of_its_own_models(tmp_path):
    assert "--model=composer-2.5-fast" in argv(tmp_path, "cursor", model="composer-2.5", effort="medium-fast")
    assert "--model=auto" in argv(tmp_path, "cursor", model="auto", effort="medium-fast")


def test_the_wrappers_keep_their_hooks_and_resume_before_claudes_flags(tmp_path):
    words = argv(tmp_path, "ai-e", session_id="abc", model="opus")

    assert words[:3] == ["ai-e", "claude", "run"]
    assert words.index("--resume=abc") < words.index("--") < words.index("--model=opus")
    assert "disableAllHooks" not in " ".join(words)


def test_claude_es_result_does_not_hide_an_api_error(tmp_path):
    said = {"model": "<synthetic>", "content": [{"type": "text", "text": "You've hit your limit · resets 4pm (UTC)"}]}
    lines = [{"type": "assistant", "message": said}, {"type": "result", "is_error": False, "result": "..."}]
    (tmp_path / "lines").write_text("\n".join(map(json.dumps, lines)))

    outcome = standing_in(tmp_path, "claude-e", f"cat {tmp_path}/lines; exit 11").run(confined=False)

    assert outcome.progress.trouble == Trouble.QUOTA


@pytest.mark.parametrize(
    ("name", "script"),
    [
        ("kiro-code", "echo Authentication failed. >&2"),
        (
            "claude-e",
            """echo '{"type":"jaw_runtime","event":"stop_failure","error":"authentication_failed"}'; exit 11""",
        ),
        ("agy", """echo '{"event":"result","result":{"status":"ERROR","error":"You are not logged in"}}'; exit 1"""),
    ],
)
def test_a_refused_login_is_told_however_it_is_reported(tmp_path, name, script):
    assert standing_in(tmp_path, name, script).run(confined=False).progress.trouble == Trouble.LOGIN


@pytest.mark.parametrize(
    ("model", "effort", "flags"),
    [("gemini-3.5-flash", "", ["--effort=high"]), ("gemini-3.5-flash-low", "high", []), ("default", "", [])],
)
def test_agy_gets_an_effort_only_where_its_model_needs_one(tmp_path, model, effort, flags):
    assert [word for word in argv(tmp_path, "agy", model=model, effort=effort) if "--effort" in word] == flags


@pytest.mark.parametrize(
    ("greeting", "words"),
    [({"protocolVersion": 2}, "version 2 of ACP"), ({"protocolVersion": 1}, "keeps no sessions")],
)
def test_an_acp_agent_is_asked_nothing_that_it_did_not_offer(tmp_path, greeting, words):
    install(tmp_path, "agent", f"read line; echo '{json.dumps({'id': 1, 'result': greeting})}'; cat > asked")
    bench = Bench(tmp_path, "acp", str(tmp_path / "agent"))

    assert words in bench.run(confined=False, session_id="abc").progress.error
    assert (bench.cwd / "asked").read_text() == ""


def test_agy_tells_its_silent_failures_in_its_log(tmp_path):
    log = "RESOURCE_EXHAUSTED: Individual quota reached. Resets in 2h3m."
    script = f'for word; do case $word in --log-file=*) echo "{log}" > "${{word#*=}}";; esac; done'

    progress = standing_in(tmp_path, "agy", script).run(confined=False).progress

    assert (progress.trouble, bool(progress.resets_at)) == (Trouble.QUOTA, True)


@pytest.mark.parametrize(
    ("command", "words"),
    [("./absent", "Cannot start ./absent"), ("sh -c 'echo no such flag >&2; exit 2'", "status 2: no such flag")],
)
def test_an_acp_agent_that_does_not_start_says_why(tmp_path, command, words):
    assert words in Bench(tmp_path, "acp", command).run(confined=False).progress.error


def test_geminis_home_keeps_the_users_login_and_settings_and_follows_no_planted_link(tmp_path):
    bench = Bench(tmp_path, "gemini")
    users, own = bench.home / ".gemini", bench.state / "gemini/.gemini"
    users.mkdir()
    (users / "oauth_creds.json").write_text("{}")
    text = '\ufeff{\r\n "model": {"name": "a//b"}, // mine\r\n}'
    (users / "settings.json").write_text(text, newline="")
    own.parent.mkdir()
    own.symlink_to(users)

    launch = bench.runtime.launch(bench.request(mcp_url="http://127.0.0.1:1/mcp"))

    settings = json.loads((own / "settings.json").read_text())
    assert (settings["model"], list(settings["mcpServers"])) == ({"name": "a//b"}, ["jaw"])
    assert launch.writable == ((own / "oauth_creds.json").resolve(),) == (users / "oauth_creds.json",)
    assert (users / "settings.json").read_bytes() == text.encode()


def test_opencodes_hosted_model_gets_no_prompt_unless_it_is_chosen(tmp_path):
    bench = Bench(tmp_path, "opencode")

    def disabled(**changes):
        launch = bench.runtime.launch(bench.request(**changes))
        return json.loads(launch.env["OPENCODE_CONFIG_CONTENT"]).get("disabled_providers")

    assert (disabled(), disabled(model="opencode/big-pickle")) == (["opencode"], None)


@pytest.mark.parametrize("name", [name for name, runtime in RUNTIMES.items() if runtime.binary])
def test_with_no_model_named_none_is_passed(tmp_path, name):
    assert not [word for word in argv(tmp_path, name, **RUNTIMES[name].starting_choices) if "--model" in word]


@pytest.mark.parametrize(("model", "passed"), [("default", False), ("auto", False), ("gpt-5.5", True)])
def test_copilot_gets_no_effort_with_auto(tmp_path, model, passed):
    assert ("--reasoning-effort=high" in argv(tmp_path, "copilot", model=model, effort="high")) == passed


@pytest.mark.usefixtures("either_user")
def test_kiro_resumes_the_session_that_its_stream_named(tmp_path):
    bench = standing_in(tmp_path, "kiro-code", f'echo "$@" > said; cat {CHECKOUT}/tests/*/*/recorded/kiro-code.txt')

    bench.run(confined=False, after=bench.run(confined=False))

    assert {"--output-format=stream-json", "--resume-id=sess_1"} <= set((bench.cwd / "said").read_text().split())


@pytest.mark.usefixtures("either_user")
def test_an_acp_request_for_permission_is_judged_by_its_announced_kind(tmp_path):
    def line(**message):
        return f"echo '{json.dumps(message)}'"

    options = [{"optionId": kind, "kind": kind} for kind in ("allow_once", "reject_once")]
    script = ["read _", line(id=1, result={}), "read _", line(id=2, result={"sessionId": "s"}), "read _"]
    for call, kind in (("a", "read"), ("b", "edit"), ("c", None)):
        update = {"sessionUpdate": "tool_call", "toolCallId": call, "kind": kind}
        asking = {"toolCall": {"toolCallId": call}, "options": options}
        script += [line(method="session/update", params={"update": update})]
        script += [line(id=call, method="session/request_permission", params=asking), "head -n 1 >> answers"]
    install(tmp_path, "agent", "\n".join([*script, line(id=3, result={"stopReason": "end_turn"})]))
    bench = Bench(tmp_path, "acp", str(tmp_path / "agent"))

    bench.run(confined=False, access="read-only")

    answers = [json.loads(answer) for answer in (bench.cwd / "answers").read_text().splitlines()]
    assert [each["result"]["outcome"]["optionId"] for each in answers] == ["allow_once", "reject_once", "reject_once"]


def test_on_macos_only_a_cli_that_needs_the_keychain_gets_it(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    benches = [Bench(tmp_path, name) for name in ("claude", "codex", "copilot")]
    claude, codex, copilot = (bench.runtime.launch(bench.request()) for bench in benches)
    keychains = tmp_path / "home/Library/Keychains"

    assert keychains in credential_stores(benches[0].env)
    assert (keychains in claude.writable, keychains in (*codex.writable, *codex.readable)) == (True, False)
    assert copilot.env["COPILOT_PKG_CACHE_HOME"].startswith(str(benches[2].cache))


@pytest.mark.parametrize("scope", ["@openai", "@openai/codex/node_modules/@openai", "elsewhere"])
def test_npms_codex_is_started_without_its_script_if_its_program_is_where_npm_puts_it(tmp_path, scope):
    script, native = tmp_path / "@openai/codex/bin", tmp_path / scope / "codex-linux-x64/vendor/x86_64/bin"
    for folder, name in ((script, "codex.js"), (native, "codex")):
        folder.mkdir(parents=True)
        install(folder, name, "true")
    (tmp_path / "bin").mkdir(exist_ok=True)
    (tmp_path / "bin/codex").symlink_to(script / "codex.js")
    bench = Bench(tmp_path, "codex")
    bench.env["PATH"] = str(tmp_path / "bin")

    started = bench.runtime.launch(bench.request()).argv[0]

    assert started == ("codex" if scope == "elsewhere" else str(native / "codex"))
