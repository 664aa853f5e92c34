"""The commands that jikime's team guide teaches, word for word and in its order, with `jikime` as an alias of `jaw`."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.jaw_web.cli.scripted import runs_of, task_of
from tests.support.programs import JAW, need
from tests.support.repos import git
from tests.support.waiting import wait_for

# Stands in for Claude Code. It leaves its token in SEATS, so that the test can type as the agent would. It works for as
# long as HOLD_FILE exists, and answers with the variables that it got.
CLAUDE = f"""#!{sys.executable}
import json, os, sys, time, uuid
if "-p" not in sys.argv:
    sys.exit(print("2.1.0 (Claude Code)"))
sys.stdin.readline()
with open(os.path.join(os.environ["SEATS"], os.environ["JIKIME_AGENT_ID"]), "w") as seat:
    seat.write(os.environ["JAW_TOKEN"])
print(json.dumps(dict(type="system", subtype="init", session_id=str(uuid.uuid4()))), flush=True)
while os.path.exists(os.environ["HOLD_FILE"]):
    time.sleep(0.05)
text = "".join(f"{{name}}={{value}}\\n" for name, value in os.environ.items() if name.startswith("JIKIME_"))
text += "VERDICT: PASS" if os.environ["JIKIME_ROLE"] == "reviewer" else "TASK_DONE: 완료"
print(json.dumps(dict(type="assistant", message=dict(id="m", content=[dict(type="text", text=text)]))))
print(json.dumps(dict(type="result", result=text, usage=dict(input_tokens=10, output_tokens=5))))
"""

MY_TEMPLATE = """
name: my-template
agents:
  - {id: leader, role: leader, task: "Lead {{team_name}} to {{goal}}"}
"""


class Reader:
    """Someone who types the guide's commands into a shell, in their own repository."""

    def __init__(self, panel, repo, hold):
        self.panel, self.repo, self.hold = panel, repo, hold

    def types(self, line, seat=None):
        env = self.panel.env
        if seat:
            token = Path(env["SEATS"], seat)
            env = env | {"JAW_TOKEN": wait_for(lambda: token.exists() and token.read_text())}
        done = subprocess.run(
            ["sh", "-c", line], cwd=self.repo, env=env, input="", capture_output=True, text=True, timeout=90
        )
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        return done.stdout

    def creates(self, line):
        return int(re.match(r"Task (\d+)", self.types(line))[1])

    def status_of(self, task):
        return task_of(self.panel, "my-team", task)["status"]

    def running(self, team):
        return {run["agent"] for run in runs_of(self.panel, team) if run["status"] == "running"}


@pytest.fixture
def reader(make_panel, repo, tmp_path):
    need("tmux")
    (tmp_path / "seats").mkdir()
    panel = make_panel(start=False, env={"HOLD_FILE": tmp_path / "hold", "SEATS": tmp_path / "seats"})
    (panel.bin / "claude").write_text(CLAUDE)
    (panel.bin / "claude").chmod(0o755)
    (panel.bin / "jikime").symlink_to(JAW)
    return Reader(panel.start(), repo, tmp_path / "hold")


def test_the_guide_works_as_written(reader):
    first, second, last = quick_start(reader)
    task_life(reader, first, second, last)
    messages(reader)
    monitoring(reader, last)
    lifecycle(reader)
    workspaces(reader)
    templates(reader)
    orchestrating(reader)


def quick_start(reader):
    types = reader.types
    reader.hold.touch()
    types('jikime team init my-team --desc "프로젝트 연구팀"')
    types('jikime team spawn my-team leader \\\n  --task "목표를 분석하고 작업을 분해해서 워커에게 배분하세요"')
    types('jikime team spawn my-team worker-1 \\\n  --task "팀의 작업을 수행하세요"')
    types('jikime team spawn my-team worker-2 \\\n  --task "팀의 작업을 수행하세요"')
    wait_for(lambda: reader.running("my-team") == {"leader", "worker-1", "worker-2"})

    first = reader.creates(
        'jikime team tasks create my-team "기능 A 구현" --desc "로그인 API 개발" '
        '--dod "단위 테스트 통과, PR 생성" --priority 10'
    )
    second = reader.creates(
        'jikime team tasks create my-team "기능 B 구현" --desc "회원가입 API 개발" '
        '--dod "단위 테스트 통과" --priority 8'
    )
    last = reader.creates(f'jikime team tasks create my-team "통합 테스트" --depends-on {first},{second}')
    assert [reader.status_of(task) for task in (first, second, last)] == ["pending", "pending", "blocked"]

    types("jikime team board attach my-team")
    assert len(types("tmux list-panes -a").splitlines()) == 3
    assert re.search(
        r"프로젝트 연구팀.*\nleader +leader .*\nworker-1 +worker +leader", types("jikime team status my-team"), re.S
    )
    assert "통합 테스트" in types("jikime team tasks list my-team")
    assert re.findall(r"기능 . 구현|통합", types("jikime team tasks list my-team --status pending")) == [
        "기능 A 구현",
        "기능 B 구현",
    ]
    assert types("jikime team tasks list my-team --status done") == "No tasks.\n"
    return first, second, last


def task_life(reader, first, second, last):
    types = reader.types
    types("jikime team tasks list my-team --status pending", "worker-1")
    types(f"jikime team tasks claim my-team {first} --agent worker-1", "worker-1")
    assert reader.status_of(first) == "in_progress"
    assert "단위 테스트 통과, PR 생성" in types(f"jikime team tasks get my-team {first}", "worker-1")
    result = "로그인 API 구현 완료. 테스트 통과. PR #42 생성."
    types(f'jikime team tasks complete my-team {first} --agent worker-1 --result "{result}"', "worker-1")
    assert task_of(reader.panel, "my-team", first)["result"] == result

    types(f"jikime team tasks update my-team {second} --status pending")
    types(f'jikime team tasks update my-team {second} --status done --result "수동 완료"')
    assert task_of(reader.panel, "my-team", second).items() >= {"status": "done", "result": "수동 완료"}.items()
    types(f"jikime team tasks update my-team {last} --status failed")
    assert reader.status_of(last) == "failed"
    types(f"jikime team tasks retry my-team {last}")  # not in the guide: it lets the waits below succeed


def messages(reader):
    types = reader.types
    types('jikime team inbox send my-team worker-1 "task abc123에 집중해주세요"')
    types('jikime team inbox broadcast my-team "새 제약: 모든 API 응답은 JSON이어야 함"')
    assert types("jikime team inbox receive my-team") == "No unread messages.\n"
    assert re.search("abc123.*새 제약", types("jikime team inbox receive my-team --agent worker-1"), re.S)
    assert types("jikime team inbox receive my-team --agent worker-1") == "No unread messages.\n"
    assert "새 제약" in types("jikime team inbox peek my-team --agent leader")
    [message] = json.loads(types("jikime team inbox peek my-team --agent leader --json"))
    assert message.keys() >= {"id", "body", "sent_at"}
    assert (message["from"], message["to"]) == ("user", "leader")


def monitoring(reader, last):
    types = reader.types
    assert "working" in types("jikime team status my-team")
    assert f"#{last} 통합 테스트" in types("jikime team board show my-team")
    types("jikime team board attach my-team")
    assert re.search(r"my-team +active +3", types("jikime team board overview"))
    reader.hold.unlink()
    assert types("jikime team tasks wait my-team") == "All done.\n"
    assert types("jikime team tasks wait my-team --timeout 300 --interval 10") == "All done.\n"

    assert reader.status_of(last) == "done"
    run = task_of(reader.panel, "my-team", last)["runs"][-1]
    seen = dict(re.findall(r"JIKIME_(\w+)=(.*)", types(f"jikime run logs {run}")))
    assert seen.keys() >= {"AGENT_ID", "DATA_DIR", "PLAN_GATE", "WORKTREE_PATH"}
    assert (seen["TEAM_NAME"], seen["ROLE"]) == ("my-team", "worker")


def lifecycle(reader):
    reader.types("jikime team lifecycle shutdown my-team")
    assert "my-team (shutdown)" in reader.types("jikime team status my-team")
    assert not reader.running("my-team")
    reader.types("jikime team lifecycle destroy my-team")
    assert "my-team" not in reader.types("jikime team list")


def workspaces(reader):
    reader.types("jikime team init my-team")  # the guide has just destroyed it
    worktree = Path(reader.types("jikime team workspace setup my-team worker-1").strip())
    (worktree / "login.py").write_text("done = True\n")
    branch = reader.types("jikime team workspace checkpoint my-team --agent worker-1").split()[0]
    assert git(reader.repo, "show", f"{branch}:login.py") == "done = True"
    reader.types("jikime team workspace merge my-team --agent worker-1 --target main")
    assert (reader.repo / "login.py").read_text() == "done = True\n"


def templates(reader):
    types = reader.types
    reader.hold.touch()
    (reader.panel.home / "templates").mkdir(exist_ok=True)
    (reader.panel.home / "templates" / "my-template.yaml").write_text(MY_TEMPLATE)
    assert {"hedge-fund", "my-template"} <= set(types("jikime template list").split())
    types('jikime team serve hedge-fund --goal "AI 반도체 섹터 투자 연구"')
    assert "AI 반도체 섹터 투자 연구" in types("jikime team tasks list hedge-fund")
    types('jikime team serve my-template --var goal="분석 목표" --var team_name="my-research-team"')
    [leader] = json.loads(types("jikime team status my-research-team --json"))["members"]
    assert leader["brief"] == "Lead my-research-team to 분석 목표"
    reader.hold.unlink()


def orchestrating(reader):
    types = reader.types
    types('jikime team init research-team --desc "리서치 프로젝트"')
    types('jikime team tasks create research-team "기술 분석" --desc "기술 스택 조사"')
    types('jikime team tasks create research-team "시장 분석" --desc "경쟁사 조사"')
    types(
        'jikime team spawn research-team tech-analyst --task "기술 스택을 분석하고 결과를 tasks complete로 보고하세요"'
    )
    types(
        "jikime team spawn research-team market-analyst "
        '--task "시장과 경쟁사를 분석하고 결과를 tasks complete로 보고하세요"'
    )
    types("jikime team tasks wait research-team")
    assert re.findall(r"\w+ 분석", types("jikime team tasks list research-team --status done")) == [
        "기술 분석",
        "시장 분석",
    ]
