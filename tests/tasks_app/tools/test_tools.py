import asyncio
import json
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from mcp import Client as SdkClient
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client

import tasks_app.tools
from tests.tasks_app.tools.conftest import Client

MEMBER_TOOLS = {
    "list_tasks",
    "get_task",
    "claim",
    "complete",
    "send_message",
    "read_inbox",
    "list_members",
    "request_access",
}
LEADER_TOOLS = {"create_tasks", "dispatch", "wait", "spawn", "review_plan", "reply", "retry", "cancel", "upload"}


def hire(boss, name, command):
    boss.panel.jaw("employee", "add", name, "--command", command)


@pytest.mark.parametrize("token", [None, "wrong"])
def test_no_identity_no_tools(shared_panel, token):
    assert Client(shared_panel, token).post("tools/list").status_code == 401


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_official_client_connects_in_both_eras_of_the_protocol(shared_panel, mode):
    async def converse():
        http = create_mcp_http_client(headers={"Authorization": f"Bearer {shared_panel.token}"})
        async with (
            http,
            SdkClient(streamable_http_client(f"{shared_panel.url}/mcp", http_client=http), mode=mode) as mcp,
        ):
            return await mcp.list_tools(), await mcp.call_tool("list_employees", {})

    with ThreadPoolExecutor(1) as pool:  # browser tests leave an event loop running on this thread
        listed, called = pool.submit(asyncio.run, converse()).result()
    assert {tool.name for tool in listed.tools} > MEMBER_TOOLS | LEADER_TOOLS
    assert "Frontend" in called.content[0].text


def test_schemas_are_described_and_need_no_references(boss):
    for tool in boss.tools().values():
        assert len(tool["description"]) > 40
        assert "$ref" not in json.dumps(tool["inputSchema"])


def test_the_boss_replaces_a_member(boss, team):
    boss("spawn", team=team, name="one", runtime="claude", model="opus")
    replaced = boss("replace_member", team=team, name="one", runtime="codex")
    assert (replaced["name"], replaced["runtime"], replaced["model"]) == ("one", "codex", "default")


def test_the_boss_builds_a_team_and_a_graph_runs(boss, team):
    hire(boss, "Quick", "echo TASK_DONE: 끝")
    boss("spawn", team=team, name="one", employee="Quick", brief="Not a task")
    drafts = [{"title": "Second", "depends_on": ["a"]}, {"title": "First", "key": "a"}]
    second, first = boss("create_tasks", team=team, tasks=drafts)["tasks"]
    assert second["depends_on"] == [first["id"]]
    waited = boss("wait", team=team)
    assert (waited["all_done"], [task["result"] for task in waited["tasks"]]) == (True, ["끝", "끝"])
    assert len(boss("get_task", team=team, id=first["id"])["runs"]) == 1
    assert boss("dispatch", agent="Quick", task="Outside any team")["status"] == "done"


def test_the_boss_has_two_employees_compete_and_picks(boss, team):
    for name in ("Left", "Right"):
        hire(boss, name, f"echo TASK_DONE: {name}")
    contest = boss("dispatch", team=team, agent="Left", also=["Right"], task="Choose a side")
    assert contest["reason"] == "pick"
    assert [each["result"] for each in boss("get_task", team=team, id=contest["id"])["attempts"]] == ["Left", "Right"]
    picked = boss("pick", team=team, id=contest["id"], agent="Right")
    assert (picked["status"], picked["result"]) == ("done", "Right")


def test_the_boss_acts_for_an_external_member(boss, team):
    task = boss("create_tasks", team=team, tasks=[{"title": "By hand"}])["tasks"][0]["id"]
    assert boss("claim", team=team, id=task, agent="human")["status"] == "in_progress"
    waited = boss("wait", team=team, ids=[task], timeout=0)
    assert not waited["all_done"]
    assert boss("complete", team=team, task_id=task, agent="human", result="Did it", commit=None)["status"] == "done"
    assert boss("list_tasks", team=team, status="pending") == {"tasks": []}


def test_mistakes_come_back_as_tool_errors(boss, team):
    assert "Name the `team`" in boss.refusal("list_tasks")
    assert "Did you mean list_tasks" in boss.refusal("list_task")
    assert "tasks[0].titel: There is no such field" in boss.refusal("create_tasks", team=team, tasks=[{"titel": "x"}])
    assert "id: " in boss.refusal("get_task", team=team, id="seven")
    assert boss.refusal("get_task", team=team, id=10**30)
    assert boss.refusal("wait", team=team, ids=[10**30])


def test_a_long_board_is_cut_short_and_says_so(boss, team):
    listed = boss("create_tasks", team=team, tasks=[{"title": f"T{number}"} for number in range(120)])
    assert (len(listed["tasks"]), listed["total"]) == (100, 120)


def test_a_worker_has_only_a_members_rights_and_hears_news(boss, team, live_run):
    worker = live_run("worker", "worker")
    assert worker.tools().keys() == MEMBER_TOOLS
    assert "cannot delegate" in worker.refusal("dispatch", agent="Frontend", task="Do mine")
    assert "cannot delegate" in worker.refusal("create_tasks", tasks=[{"title": "Do mine"}])
    assert "Only the owner" in worker.refusal("create_team", name="mine")
    assert "only" in worker.refusal("list_tasks", team="scratch")

    boss("send_message", team=team, to="worker", body="Use tabs")
    assert "Use tabs" in worker.raw("list_members")[1][1]
    assert len(worker.raw("list_members")[1]) == 1
    worker("send_message", to="user", body="Will do")
    assert [(each["from"], each["body"]) for each in boss("read_inbox", team=team)["messages"]] == [
        ("worker", "Will do")
    ]

    worker("complete", id=worker.task, result="With tabs")
    worker.end("Bye")
    assert boss("wait", team=team)["tasks"][0]["result"] == "With tabs"
    assert worker.post("tools/list").status_code == 401


def test_a_leader_delegates_answers_and_cancels(boss, team, live_run):
    hire(boss, "Asker", "sh -c 'grep -q Cerulean && echo TASK_DONE: painted || echo TASK_BLOCKED: Which colour?'")
    leader = live_run("chief", "leader")
    assert leader.tools().keys() == MEMBER_TOOLS | LEADER_TOOLS
    assert "more access" in leader.refusal("spawn", name="root", employee="Asker", access="full")
    assert leader("spawn", name="painter", employee="Asker")["reports_to"] == "chief"

    asked = leader("dispatch", agent="painter", task="Paint it")
    assert (asked["reason"], asked["parent"]) == ("question", leader.task)
    assert "no plan" in leader.refusal("review_plan", id=asked["id"], approve=True)
    leader("reply", id=asked["id"], text="Cerulean")
    assert [task["result"] for task in leader("wait")["tasks"]] == ["painted"]

    other = leader("dispatch", agent="painter", task="Paint more")["id"]
    assert leader("cancel", id=other)["status"] == "cancelled"
    assert leader("retry", id=other)["status"] != "cancelled"


def test_a_plan_is_returned_and_then_approved(boss, team):
    hire(boss, "Planner", "echo TASK_DONE: step one")
    boss.panel.jaw("team", "edit", team, "--plan-gate")
    task = boss("dispatch", team=team, agent="Planner", task="Think first")["id"]
    assert boss.refusal("review_plan", team=team, id=task, approve=False)
    assert "has changed" in boss.refusal("review_plan", team=team, id=task, approve=True, version="0" * 10)
    version = boss("get_task", team=team, id=task)["version"]
    for verdict in ({"approve": False, "feedback": "More steps"}, {"approve": True, "version": version}):
        boss("review_plan", team=team, id=task, **verdict)
        waited = boss("wait", team=team, ids=[task])
    assert waited["all_done"]


def test_every_flag_in_the_skill_exists(shared_panel):
    skill = Path(tasks_app.tools.__file__).with_name("SKILL.md").read_text()
    commands = [shlex.split(line, comments=True) for line in re.findall(r"^jaw (.*)$", skill, re.MULTILINE)]
    assert commands
    for words in commands:
        usage = shared_panel.jaw(*words, "--help").stdout
        assert all(word in usage for word in words if word.startswith("--")), words
