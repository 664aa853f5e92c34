"""Attachments and evidence between hosts that share no disk."""

from tests.support.crew import OBEDIENT, PASSING
from tests.support.pictures import picture, picture_file
from tests.tasks_app.tools.conftest import Client


def test_files_go_from_a_web_process_to_an_author_a_verifier_and_another_web_process(cluster, crew, tmp_path):
    crew.seat("ann", OBEDIENT, "--host", "east")
    judge = f'cmp "$JAW_ATTACHMENTS/later.png" "$JAW_EVIDENCE/later.png" && {PASSING}'
    crew.seat("judge", judge, "--role", "reviewer", "--host", "west")
    script = 'echo $JAW_TOKEN > $SIGNALS/token; signal on; await go; cp "$JAW_ATTACHMENTS"/* "$JAW_EVIDENCE"; touch a'
    task = crew.add(script, "--attach", picture_file(tmp_path / "first.png"))
    crew.heard("on")

    crew.team("tasks reply", task, "And this.", "--attach", picture_file(tmp_path / "later.png", "blue"))
    Client(cluster.other_web, (crew.signals / "token").read_text().strip())("list_members")
    crew.signal("go")

    done = crew.settled(task)
    assert (done["verdict"], done["files"], len(crew.runs("ann"))) == ("verified", ["a"], 1)
    evidence = [cluster.other_web.api("GET", each["url"]).content for each in done["evidence"]]
    assert evidence == [picture(), picture("blue")]
