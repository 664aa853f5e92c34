from benchmarks import chaos


def test_nothing_is_lost_or_done_twice_while_the_panel_keepers_and_agents_are_killed():
    outcome = chaos.run(tasks=24, kills=15, seed=1)

    assert {promise: faults for promise, faults in outcome.faults.items() if faults} == {}
    assert outcome.kills.keys() == {"panel", "keeper", "agent"}
    assert outcome.runs["failed"] > 0
