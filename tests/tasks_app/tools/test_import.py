def test_the_boss_previews_and_imports_a_backlog(boss, team):
    sheet = "Title,Status\nOpen one,To do\nOld one,Done"
    preview = boss("import_tasks", team=team, content=sheet, dry_run=True)
    assert ([task["title"] for task in preview["planned"]], preview["notes"][0]["about"]) == (["Open one"], ["Row 3"])
    assert [task["status"] for task in boss("import_tasks", team=team, content=sheet)["tasks"]] == ["backlog"]
    assert boss("import_tasks", team=team, content=sheet)["count"] == 0
