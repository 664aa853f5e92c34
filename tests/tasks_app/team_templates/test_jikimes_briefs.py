"""Each command that the briefs of jikime's templates give, run by a seat of that role."""

import os
import subprocess

from employees.runs.environment import install_jaw_shim
from tests.support.crew import Crew

NOTING = """T=$JIKIME_TEAM_NAME
try() { label=$1; shift; "$@" >>"$SIGNALS/said" 2>&1; echo "$JIKIME_ROLE $label $?" >>"$SIGNALS/ended"; }
"""
LEADER = """
try status jikime team status $T
try receive jikime team inbox receive $T
if first_time; then
    try create jikime team tasks create $T "A part" --desc "What to do" --dod "It is done" --owner worker-1
else
    try broadcast jikime team inbox broadcast $T "That is all."
    try shutdown jikime team lifecycle shutdown $T
fi
"""
WORKER = """
try list jikime team tasks list $T --status pending
try own jikime team tasks list $T --owner=worker-1
try claim jikime team tasks claim $T $JAW_TASK_ID --agent worker-1
try dispatch cli-jaw dispatch --agent Backend --task "Do it for me"
try send jikime team inbox send $T leader "Completed $JAW_TASK_ID"
try complete jikime team tasks complete $T $JAW_TASK_ID --result "A summary"
"""
REVIEWER = """
try list jikime team tasks list $T --status done
try update jikime team tasks update $T $JAW_TASK_ID --status pending
try send jikime team inbox send $T leader "Approved $JAW_TASK_ID"
try receive jikime team inbox receive $T
echo VERDICT: PASS
"""


def test_each_command_works_or_is_refused_by_the_seats_rights(shared_panel):
    crew = Crew(shared_panel, None)
    crew.seat("leader", NOTING + '[ "$JAW_TASK_ID" ] || exit 0' + LEADER)
    crew.seat("worker-1", NOTING + WORKER)
    crew.seat("checker", NOTING + REVIEWER, "--role", "reviewer")
    crew.add("true", "--owner", "leader")
    assert crew.wait()

    ended = set((crew.signals / "ended").read_text().splitlines())
    said = (crew.signals / "said").read_text()
    refused = {"leader shutdown 1", "worker dispatch 1", "reviewer update 1", "reviewer send 1", "reviewer receive 1"}
    assert {line for line in ended if not line.endswith(" 0")} == refused, said
    assert len(ended) == 15
    for why in ("Only the owner may shut", "cannot delegate", "Only the owner may override", "only judges"):
        assert why in said


def test_a_member_is_replaced_from_the_command_line(shared_panel):
    crew = Crew(shared_panel, None, "stranded")
    crew.team("spawn", "bo", "--runtime", "codex")
    task = crew.add("echo It ran")
    assert crew.settled(task)["reason"] == "runtime_missing"
    crew.hire("Spare")
    assert crew.team("replace", "bo", "--employee", "Spare")["runtime"] == "command"
    done = crew.settled(task)
    assert (done["status"], done["agent"], done["result"]) == ("done", "bo", "It ran")


def test_the_other_commands_go_to_the_users_own_copy(tmp_path):
    tools, own = install_jaw_shim(tmp_path / "my tools").parent, tmp_path / "jikime"

    def hook():
        env = {"PATH": os.pathsep.join(map(str, [tools, tools, tmp_path]))}
        return subprocess.run([tools / "jikime", "hooks", "a b"], env=env, capture_output=True, text=True)

    assert hook().returncode == 127
    own.write_text('#!/bin/sh\necho "own: $2"\n')
    own.chmod(0o755)
    assert hook().stdout == "own: a b\n"
