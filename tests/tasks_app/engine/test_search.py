"""Searching through each way in. The cluster's tests run this on PostgreSQL too."""

from tests.support.crew import FOLLOWING


def found(panel, *words):
    return [(task["id"], task["found_in"]) for task in panel.json("search", *words)]


def test_a_task_is_found_by_all_that_is_said_and_done_in_it(crew):
    panel = crew.panel
    crew.seat("ann", FOLLOWING)
    script = "echo x > $(echo Invoice)Printer.py; echo $(echo 'wwyz zgnz' | tr wzg npm)"
    task = crew.add(script, "--dod", "로그인이 빠르다", title="Überweisung prüfen")
    crew.settled(task)
    panel.jaw("team", "init", "other", "--no-repo")
    other = panel.json("team", "tasks", "create", "other", "Newer", "--desc", "Eine\nUBERWEISUNG, bitte")["id"]

    assert found(panel, "überweisung") == [(task, "title"), (other, "description")]
    assert found(panel, "überweisung", "--team", "other") == [(other, "description")]
    assert found(panel, "überweisung", "--limit", 1) == [(task, "title")]
    assert panel.json("search", "bitte")[0]["excerpt"] == "UBERWEISUNG, bitte"
    assert found(panel, "로그인을", "pruf") == [(task, "dod")]
    assert found(panel, "nnyp") == [(task, "result")]
    assert found(panel, "invoiceprinter.py") == [(task, "file")]
    assert found(panel, f"#{other}") == found(panel, other) == [(other, "title")]
    assert found(panel, "'\") OR * NEAR(") == found(panel, "überweisung", "missing") == []

    crew.reply(task, "echo y > later.txt; echo Changed # quokka")
    panel.jaw("team", "tasks", "update", "other", other, "--desc", "Nothing")
    assert found(panel, "quokka") == [(task, "conversation")]
    assert found(panel, "nnyp") == [(task, "conversation")]
    assert found(panel, "invoiceprinter") == [(task, "file")]
    assert found(panel, "überweisung") == [(task, "title")]
    assert "Überweisung prüfen" in panel.logged_in().get(f"/teams/{crew.name}/columns/?q=quokka").text

    panel.jaw("team", "lifecycle", "destroy", "other")
    assert found(panel, "newer") == []
