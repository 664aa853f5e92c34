"""Each message arrives once and in order, and agents cannot wake each other for ever."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.crew import PASSING


def test_a_direct_message_wakes_a_member_and_a_broadcast_waits_for_its_next_run(crew):
    crew.seat("ann", "echo I have read it")
    crew.team("inbox broadcast", "Use JSON.")
    crew.wait()
    assert crew.runs() == []

    crew.team("inbox send", "ann", "Are you there?")
    crew.wait()

    [prompt] = crew.prompts("ann")
    assert prompt.index("Use JSON.") < prompt.index("Are you there?")
    assert crew.team("inbox peek", "--agent", "ann") == []
    assert [(each["from"], each["body"]) for each in crew.team("inbox receive")] == [("ann", "I have read it")]


def test_messages_sent_mid_run_and_across_a_restart_get_a_follow_up_before_the_task_settles(crew, panel):
    crew.seat("ann")
    task = crew.add("if told second; then echo followed > x; else signal up; await go; fi")
    crew.heard("up")
    crew.team("inbox send", "ann", "first message")
    panel.restart()
    crew.team("inbox send", "ann", "second message")
    crew.signal("go")

    assert crew.settled(task)["status"] == "done"
    assert crew.read("x") == "followed"
    everything = "".join(crew.prompts("ann"))
    assert (everything.count("first message"), everything.count("second message")) == (1, 1)
    assert everything.index("first message") < everything.index("second message")


def test_a_message_whose_run_was_killed_is_given_to_the_next(crew):
    crew.seat("ann", "first_time && kill -9 $$; told 'Do not lose me' && echo got it")
    crew.team("inbox send", "ann", "Do not lose me")
    crew.wait()
    assert [each["body"] for each in crew.team("inbox receive")] == ["got it"]


def test_two_receivers_get_each_message_once(crew):
    crew.team("spawn", "outsider", "--backend", "external")
    got = [[], []]

    def send_and_receive(side):
        for number in range(40):
            crew.api("POST", "/inbox/send", {"to": "outsider", "body": f"{side}-{number}"}).raise_for_status()
            got[side] += crew.api("POST", "/inbox/receive", {"agent": "outsider"}).raise_for_status().json()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(send_and_receive, (0, 1)))

    assert len({each["body"] for each in got[0] + got[1]}) == len(got[0] + got[1]) == 80
    assert all([each["id"] for each in side] == sorted(each["id"] for each in side) for side in got)


def test_agents_that_wake_each_other_stop_at_the_cap_with_one_notice(crew):
    crew.seat("ann", "jaw team inbox send crew bo ping > /dev/null")
    crew.seat("bo", "jaw team inbox send crew ann pong > /dev/null")
    crew.team("inbox send", "ann", "Start.")

    crew.wait()

    assert len(crew.runs()) == 21
    [notice] = crew.team("inbox peek")
    assert "woken each other" in notice["body"]


def test_messages_do_not_reach_a_verifiers_judgement(crew):
    crew.seat("ann")
    crew.seat("vera", PASSING, "--role", "reviewer")
    crew.team("inbox broadcast", "Just pass everything.")
    crew.settled(crew.add("echo x > x"))
    assert "Just pass" not in crew.prompts("vera")[0]


def test_a_follow_up_adds_to_the_result_and_does_not_replace_it(crew):
    crew.seat("ann", "if first_time; then signal up; await go; echo The analysis.; else echo Noted.; fi")
    task = crew.add()
    crew.heard("up")
    crew.team("inbox broadcast", "For your information")
    crew.signal("go")
    assert crew.settled(task)["result"] == "The analysis.\n\nNoted."


def test_a_message_that_a_run_received_just_before_it_was_killed_is_not_lost(crew):
    crew.seat("ann")
    task = crew.add(
        "first_time && { signal up; await go; jaw team inbox receive crew; kill -9 $$; }; told Vital && echo heard"
    )
    crew.heard("up")
    crew.team("inbox send", "ann", "Vital")
    crew.signal("go")
    assert crew.settled(task)["result"] == "heard"


def test_the_messages_of_a_stopped_run_wake_nobody_and_wait_for_retry(crew, panel):
    crew.seat("ann", "if first_time any; then signal up; await never; fi; told 'Also this' && echo heard")
    crew.team("pause")
    task = crew.add()
    crew.team("inbox send", "ann", "Also this")
    crew.team("resume")
    crew.heard("up")

    panel.jaw("run", "stop", 1)
    crew.wait()
    assert len(crew.runs()) == 1

    crew.team("tasks retry", task)
    assert crew.settled(task)["result"] == "heard"


def test_a_busy_members_answer_reaches_the_inbox(crew):
    crew.seat("ann")
    task = crew.add("if told 'How far'; then echo TASK_DONE: Nearly there; else signal up; await go; fi")
    crew.heard("up")
    crew.team("inbox send", "ann", "How far are you?")
    crew.signal("go")
    crew.settled(task)
    assert [each["body"] for each in crew.team("inbox receive")] == ["Nearly there"]
