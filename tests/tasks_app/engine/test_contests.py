"""Competing attempts on a real panel, with real git."""

from tests.support.crew import PASSING, gates_of
from tests.support.repos import commit, git
from tests.tasks_app.engine.test_restore import restore

SPY = """
    for task in 2 3; do jaw team tasks diff crew $task; jaw team tasks get crew $task; done
    jaw team tasks get crew 1 --json; jaw team tasks list crew --json; jaw team status crew --json
    jaw run list --json; git log --all -p
    git --git-dir "$(cat .git/objects/info/alternates)/.." log --all --reflog -p
"""
SECOND = f"""
    if told 'Add a note'; then echo note >> answer; exit; fi
    ({SPY}) > "$SIGNALS/seen-by-second" 2>&1
    echo 'the long way' > answer; echo 'slowhare ran it' > "$JAW_EVIDENCE/run.log"
"""
# It checks out each attempt as it is told to, and picks by the files.
PICKER = f"""
    test "$JAW_PURPOSE" = pick || {{ {PASSING}; exit; }}
    ({SPY}) > "$SIGNALS/seen-by-picker" 2>&1
    for letter in A B; do
        tree=$(sed -n "/Attempt $letter/,\\$s/.*the git tree \\([0-9a-f]*\\).*/\\1/p" "$PROMPT" | head -n 1)
        eval "$(grep -o 'git read-tree[^`]*' "$PROMPT" | sed "s/TREE/$tree/")"
        grep -q long answer && printf 'It is thorough.\\nPICK: %s\\n' $letter
    done; true
"""


def start(crew, *flags):
    order = ("--team", "crew", "--agent", "quickfox", "--also", "slowhare", "--task", "Answer it")
    return crew.panel.jaw("dispatch", *order, *flags, check=False)


def test_v2_picks_blind_and_the_task_leaves_as_one_commit(make_crew):
    crew = make_crew(check="test -f answer", approval=True)
    crew.seat("quickfox", "echo 'the short way' > answer; git add .; git commit -qm 'By quickfox'")
    crew.seat("slowhare", f"first_time once && {{ signal started; await go; }}\n{SECOND}")
    crew.seat("vera", PASSING, "--role", "reviewer")
    crew.seat("final", PICKER, "--gate", "v2")
    base = git(crew.repo, "rev-parse", "main")
    start(crew, "--no-wait")
    crew.until(2, reason="passed")
    crew.heard("started")
    commit(crew.repo, {"meanwhile": ""})
    crew.panel.restart()
    crew.signal("go")

    task = crew.settled(1)

    assert (task["reason"], task["agent"], task["branch"]) == ("approval", "slowhare", "jaw/crew/task/1")
    assert gates_of(task) == [(gate, "pass") for gate in ("checks", "v1", "pick", "v2")]
    assert "> It is thorough." in task["receipt"] and "run.log" in task["receipt"]
    assert "run.log" not in crew.prompts("final")[0]
    assert [(each["state"], each["base"], each["gates"]) for each in task["attempts"]] == [
        (state, base, {"checks": "pass", "v1": "pass"}) for state in ("lost", "won")
    ]
    assert not any(gate["checked_with"] for each in (1, 2) for gate in crew.task(each)["gates"])
    assert not any(
        word in crew.prompts("final")[0] for word in ("quickfox", "slowhare", "task/", "member-", "#2", "#3")
    )
    assert "short way" not in (crew.signals / "seen-by-second").read_text()
    assert " way" not in (crew.signals / "seen-by-picker").read_text()

    crew.team("tasks reply", 1, "Add a note")
    assert crew.settled(1)["reason"] == "approval"
    crew.team("tasks approve", 1)
    assert crew.wait()
    crew.team("merge")
    assert len(crew.log()) == 2 and crew.read("answer", "main") == "the long way\nnote"
    assert [each["id"] for each in crew.team("tasks list")] == [1]
    assert crew.team("lifecycle destroy")["kept_branches"] == ["jaw/crew/task/2"]


def test_every_attempt_gets_the_files_of_the_task_and_of_a_reply(crew, tmp_path):
    for name in ("quickfox", "slowhare"):
        crew.seat(name, 'ls "$JAW_ATTACHMENTS"')
    for name in ("brief.txt", "more.txt"):
        (tmp_path / name).write_text(name)
    start(crew, "--attach", tmp_path / "brief.txt")
    crew.team("tasks reply", 1, "And this", "--attach", tmp_path / "more.txt")
    assert [each["result"].split() for each in crew.settled(1)["attempts"]] == [["brief.txt", "more.txt"]] * 2
    crew.team("tasks pick", 1, "--agent", "slowhare")
    assert [each["name"] for each in crew.task(1)["attachments"]] == ["brief.txt", "more.txt"]


def test_the_owner_compares_and_picks_from_the_command_line(crew):
    crew.seat("quickfox", "told Shorter && echo fox > answer || echo 'the fox' > answer")
    crew.seat("slowhare", "echo hare > answer")
    crew.seat("other")

    waited = start(crew)
    assert waited.returncode == 1
    assert all(part in waited.stderr for part in ("quickfox", "1 file +1 -0", "tasks pick crew 1 --agent NAME"))
    crew.settled(crew.add("touch landed", "--agent", "other"))
    crew.team("tasks reply", 1, "Shorter", "--agent", "quickfox")
    first, second = crew.settled(1)["attempts"]
    assert first["base"] == second["base"] and "landed" not in crew.files(first["branch"])
    assert len(crew.runs("slowhare")) == 1

    assert crew.team("tasks pick", 1, "--agent", "quickfox")["status"] == "done"
    assert "picked already" in crew.refusal("tasks pick", 1, "--agent", "slowhare")
    assert (crew.read("answer"), crew.read("answer", second["branch"])) == ("fox", "hare")
    pages = crew.panel.logged_in()
    assert "1 of 1" in pages.get("/staff/quickfox/").text.partition("Contests won")[2]
    assert "0 of 1" in pages.get("/staff/slowhare/").text

    crew.team("merge")
    assert crew.settled(crew.team("tasks revert", 1)["id"])["status"] == "done"
    assert "answer" not in crew.files()


def test_a_restore_from_before_the_pick_lands_no_second_attempt(crew):
    crew.seat("quickfox", "touch fox")
    crew.seat("slowhare", "touch hare")
    start(crew)
    backup = crew.panel.json("backup")["path"]
    crew.team("tasks pick", 1, "--agent", "slowhare")

    restore(crew, backup)

    assert crew.settled(1)["status"] == "done"
    assert "picked already" in crew.refusal("tasks pick", 1, "--agent", "quickfox")
    assert crew.files() == ["README.md", "hare"]
