"""A leader of one vendor runs workers of two others."""

from tests.real_clis.models import answers_in, by_run, done, on, say, shell, tool, usage_of, write
from tests.support.crew import Crew


def test_a_claude_leader_takes_a_goal_through_codex_and_gemini_workers(panel_with, models, repo):
    crew = Crew(panel_with("claude", "codex", "gemini"), repo)
    crew.team("spawn", "leader", *on("claude"))
    for worker in ("codex", "gemini"):
        crew.team("spawn", worker, *on(worker))
    graph = [
        {"key": "left", "title": "Write the left half", "agent": "codex"},
        {"key": "right", "title": "Write the right half", "agent": "gemini"},
        {"title": "Join the halves", "agent": "codex", "depends_on": ["left", "right"]},
    ]
    join = shell("cat left.txt right.txt > whole.txt") + done("joined them")
    models.parts = {
        "leader": by_run(
            tool("create_tasks", tasks=graph) + say("Handed out."),
            shell("cat whole.txt") + say("It reads:\n{{result}}\nTASK_DONE: whole"),
        ),
        "codex": lambda heard: (
            join if "Join the halves" in heard.prompt else write("left.txt", "L") + done("left is in")
        ),
        "gemini": write("right.txt", "R") + done("right is in"),
    }

    goal = crew.settled(crew.team("tasks create", "Make a whole", "--agent", "leader")["id"])

    assert (goal["status"], goal["result"]) == ("done", "It reads:\nL\nR\n\nwhole")
    subtasks = [*map(crew.task, goal["subtasks"])]
    assert [(each["agent"], each["status"]) for each in subtasks] == [(each["agent"], "done") for each in graph]
    assert crew.read("whole.txt") == "L\nR"
    assert crew.files("main") == ["README.md"]
    assert "right is in" in models.heard_from("codex")[-1].prompt
    resumed = models.heard_from("leader")[-1]
    assert answers_in(resumed) == ["Handed out."]
    assert [resumed.prompt.count(each["result"]) for each in subtasks] == [1, 1, 1]
    assert len(crew.runs("leader")) == 2
    assert usage_of(crew.runs()) == models.usage()
