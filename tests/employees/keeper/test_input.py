"""A command whose stdin stays open."""

from employees.keeper import control


def tell(run, number, text):
    control.tell(run.keeper.pid, run.keeper.started, run.spool, number, lambda: text)


def test_each_word_arrives_once_and_the_commands_last_word_closes_its_input(start):
    run = start("cat", stdin="first\n", stdin_open_until="goodbye")
    run.lines(1)
    long = "long" * 100_000

    tell(run, 9, f"{long}\n")
    tell(run, 9, "again\n")
    tell(run, 10, "third\ngood")
    run.lines(3)
    tell(run, 10, "again\n")
    tell(run, 11, "bye")

    assert run.wait().cause == "exited"
    assert run.output == f"first\n{long}\nthird\ngoodbye"


def test_a_word_for_a_command_that_takes_none_harms_nothing(start):
    closed = start("cat; echo closed; sleep 60")
    deaf = start("exec <&-; echo closed; sleep 60", stdin_open_until="never")

    for run in (closed, deaf):
        run.lines(1)
        tell(run, 1, "hello\n")
        run.stop()

        assert (run.wait().cause, run.output) == ("stopped", "closed\n")
