from pathlib import Path


def test_the_boss_opens_a_task_drops_its_edits_and_finishes_it_by_hand(boss, team):
    task = {"team": team, "id": boss.panel.json("team", "tasks", "create", team, "By hand", "--backlog")["id"]}
    folder = Path(boss("open_task", **task)["path"])
    (folder / "draft").write_text("")
    [trash] = boss("hand_back", **task, drop_edits=True)["trash"]
    assert Path(trash, "draft").exists()

    boss("open_task", **task)
    (folder / "final").write_text("")
    boss("hand_back", **task, finished=True)
    assert boss("get_task", **task)["files"] == ["final"]
