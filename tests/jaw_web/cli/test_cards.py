from jaw_web.cli.cards import gates


def test_a_failed_checks_output_keeps_its_lines():
    results = [("checks", "fail", "It failed.\nnot ok 7\n"), ("checks", "pass", "ok 7\nok 8"), ("v1", "pass", "Fine.")]

    shown = gates([{"gate": g, "outcome": o, "commit": "a" * 40, "by": "Rex", "text": text} for g, o, text in results])

    assert shown.splitlines() == [
        "checks  fail  aaaaaaaaaa  Rex",
        "  It failed.",
        "  not ok 7",
        "checks  pass  aaaaaaaaaa  Rex",
        "v1      pass  aaaaaaaaaa  Rex  Fine.",
    ]
