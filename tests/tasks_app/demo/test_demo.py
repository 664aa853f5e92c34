from pathlib import Path

from tests.support.repos import git


def test_the_demo_goes_through_a_failed_review_to_a_merge_and_can_be_repeated(make_panel):
    panel = make_panel(env={"JAW_DEMO_SECONDS": 0})
    team = panel.api("POST", "/api/demo").json()
    panel.jaw("team", "tasks", "wait", team["name"], "--timeout", 150, timeout=160)
    goal, contest, split, *others = panel.json("team", "tasks", "list", team["name"])
    assert len(others) == 3

    def gates(task):
        receipt = panel.json("team", "tasks", "get", team["name"], task["id"])["gates"]
        return [f"{gate['gate']} {gate['outcome']}" for gate in receipt]

    assert gates(split)[:4] == ["checks pass", "v1 fail", "checks pass", "v1 pass"]
    assert gates(goal)[-2:] == ["v2 pass", "merge pass"]
    assert gates(contest) == ["checks pass", "v1 pass", "pick pass", "v2 pass", "merge pass"]
    assert contest["agent"] == "careful-script"
    evidence = panel.json("team", "tasks", "get", team["name"], goal["id"])["evidence"]
    assert {("tests.log", False), ("tally.png", True)} <= {(each["name"], each["image"]) for each in evidence}
    panel.jaw("team", "merge", team["name"])
    assert "divmod" in Path(team["repo"], "tally/split.py").read_text()
    assert git(team["repo"], "status", "--porcelain") == ""

    again = panel.api("POST", "/api/demo").json()
    assert again["name"] == "demo-2"
    assert not Path(again["repo"], "tally/split.py").exists()
