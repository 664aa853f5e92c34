"""Attachments and evidence, with real runs."""

import base64
import itertools
import sqlite3
from contextlib import closing

import httpx
import pytest

from jaw_web import limits
from tests.support.crew import FOLLOWING, OBEDIENT, PASSING, Crew
from tests.support.pictures import picture, picture_file
from tests.support.repos import commit, git
from tests.support.waiting import wait_for
from tests.tasks_app.engine.test_restore import restore
from tests.tasks_app.tools.conftest import Client

_numbers = itertools.count(1)
LIST = 'ls "$JAW_ATTACHMENTS" > $SIGNALS/{}'


@pytest.fixture
def crew(shared_panel, repo):
    return Crew(shared_panel, repo, f"crew{next(_numbers)}")


def seat(crew, name, *args):
    """Employees are the panel's, which the tests share."""
    return crew.seat(f"{name}-{crew.name}", *args)["name"]


def noted(crew, name):
    return sorted((crew.signals / name).read_text().splitlines())


def names(files):
    return [each["name"] for each in files]


def upload(panel, name, content, token=None):
    headers = {"Authorization": f"Bearer {token or panel.token}"}
    url = f"{panel.url}/api/attachments"
    return httpx.post(url, params={"name": name}, content=content, headers=headers, trust_env=False, timeout=60)


def test_the_author_its_subtasks_and_verifiers_get_the_files_and_none_is_committed(crew, tmp_path):
    shot = picture_file(tmp_path / "화면 1.png")
    (tmp_path / "other").mkdir()
    twin = picture_file(tmp_path / "other/화면 1.png", "blue")
    subtask = 'cp "$JAW_ATTACHMENTS/화면 1-2.png" "$JAW_EVIDENCE/after.png"; echo part > part'
    (crew.signals / "part.sh").write_text(subtask)
    delegate = f"jaw team tasks create {crew.name} Part --desc 'DO: sh {crew.signals}/part.sh'"
    lead = seat(crew, "lead", f'first_time && {delegate}; echo ok > "$JAW_EVIDENCE/run.log"', "--role", "leader")
    seat(crew, "ann")
    look = 'find "$JAW_ATTACHMENTS" "$JAW_EVIDENCE" -type f | sed "s,.*/member-[0-9]*/,," > $SIGNALS/v1-$JAW_TASK_ID'
    judge = seat(crew, "judge", f'{look}; touch "$JAW_EVIDENCE/forged" || {PASSING}', "--role", "reviewer")

    files = ("--attach", shot, "--attach", twin)
    goal = crew.panel.json("dispatch", "--team", crew.name, "--agent", lead, "--task", "Match these.", *files)

    [part] = goal["subtasks"]
    assert (goal["verdict"], crew.files()) == ("verified", ["README.md", "part"])
    assert noted(crew, f"v1-{goal['id']}") == [
        "attachments/화면 1-2.png",
        "attachments/화면 1.png",
        "evidence/run.log",
        f"evidence/task-{part}/after.png",
    ]
    assert "화면 1-2.png" in crew.prompts(lead)[0]
    assert "> run.log (3 bytes)" in crew.prompts(judge)[-1]
    assert "| after.png |" in goal["receipt"]
    pages = crew.panel.logged_in()
    for tab in ("", "receipt/"):
        page = pages.get(f"/teams/{crew.name}/tasks/{goal['id']}/{tab}").text
        assert f'<img src="/evidence/{goal["evidence"][1]["id"]}/"' in page
    crew.team("tasks download", goal["id"], tmp_path / "saved")
    assert (tmp_path / f"saved/evidence/task-{part}/after.png").read_bytes() == twin.read_bytes()
    assert (tmp_path / "saved/attachments/화면 1.png").read_bytes() == shot.read_bytes()
    assert "not empty" in crew.refusal("tasks download", goal["id"], tmp_path / "saved")


def test_a_reply_brings_files_to_a_running_a_finished_and_a_merged_task(crew, tmp_path):
    shot = picture_file(tmp_path / "shot.png")
    ann = seat(crew, "ann", FOLLOWING)
    script = (
        f'echo a > a; first_time && echo "$JAW_TOKEN" > $SIGNALS/token && signal on && await go && {LIST.format(1)}'
    )
    task = crew.add(f"{script}; true", "--attach", shot)
    crew.heard("on")
    crew.team("tasks reply", task, "Like this.", "--attach", shot)
    _, told = Client(crew.panel, noted(crew, "token")[0]).raw("list_members")
    crew.signal("go")
    crew.settled(task)

    assert "Attached, in $JAW_ATTACHMENTS: shot-2.png" in told[-1]
    assert noted(crew, "1") == ["shot-2.png", "shot.png"]

    crew.team("tasks reply", task, f"Again.\nDO: {LIST.format(2)}", "--attach", shot)
    crew.settled(task)
    crew.team("merge")
    linked = crew.team("tasks reply", task, f"More.\nDO: {LIST.format(3)}", "--attach", shot)["id"]
    crew.settled(linked)
    crew.team("inbox send", ann, f"Look.\nDO: {LIST.format(4)}; signal looked", "--attach", shot)
    crew.heard("looked")

    assert linked != task
    assert [len(noted(crew, name)) for name in "23"] == [3, 4]
    [of_the_message] = noted(crew, "4")
    assert f"Attached, in $JAW_ATTACHMENTS: {of_the_message}" in crew.prompts(ann)[-1]


def test_each_attempt_gets_the_files_and_the_winners_evidence_stays_with_the_task(crew, tmp_path):
    shot = picture_file(tmp_path / "shot.png")
    work = 'echo $JIKIME_AGENT_ID > code; cp "$JAW_ATTACHMENTS"/* "$JAW_EVIDENCE"; echo me > "$JAW_EVIDENCE/log"'
    ann, bo = seat(crew, "ann", work), seat(crew, "bo", work)
    order = ("--team", crew.name, "--agent", ann, "--also", bo, "--task", "Match it.", "--attach", shot)
    task = crew.panel.json("dispatch", *order, "--no-wait")["id"]
    crew.settled(task)
    crew.team("tasks reply", task, "And this.", "--attach", shot)
    crew.settled(task)
    pick = 'cd "$JAW_EVIDENCE"; ls */* > $SIGNALS/seen; echo PICK: A'
    seat(crew, "final", f"[ $JAW_PURPOSE = pick ] || {{ {PASSING}; exit; }}; {pick}", "--gate", "v2")

    done = crew.until(task, status="done")

    assert noted(crew, "seen") == [f"attempt-{each}/{name}" for each in "AB" for name in ("shot-2.png", "shot.png")]
    assert "Attached, in $JAW_ATTACHMENTS: shot-2.png" in crew.prompts(bo)[1]
    assert names(done["attachments"]) == ["shot.png", "shot-2.png"]
    assert sorted(names(done["evidence"])) == ["log", "shot-2.png", "shot.png"]


def test_a_run_can_neither_read_nor_attach_the_files_of_another_task(crew, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("private")
    lead = seat(crew, "lead", OBEDIENT, "--role", "leader")
    ann = seat(crew, "ann")
    keep = 'echo "$JAW_ATTACHMENTS" > $SIGNALS/folder; echo proof > "$JAW_EVIDENCE/proof"'
    other = crew.settled(crew.add(keep, "--attach", secret, "--agent", ann))
    unsent = upload(crew.panel, "unsent", b"private").json()
    [folder] = noted(crew, "folder")
    script = f"cat {folder}/* {folder}/../evidence/* > $SIGNALS/read"
    script += f"; jaw upload {crew.panel.home}/boss-token 2>> $SIGNALS/read"
    crew.add(f'{script}; echo "$JAW_TOKEN" > $SIGNALS/token; signal on; await go', "--agent", lead)
    crew.heard("on")
    run = Client(crew.panel, noted(crew, "token")[0])

    [complaint] = noted(crew, "read")
    assert "cannot be attached" in complaint
    for file in (*other["attachments"], *other["evidence"], unsent):
        assert crew.panel.api("GET", file["url"], token=run.token).status_code == 404
        assert crew.panel.api("GET", file["url"]).status_code == 200
    for file in (*other["attachments"], unsent):
        assert "no attachment" in run.refusal("create_tasks", tasks=[{"title": "Take", "attachments": [file["id"]]}])
    assert "integer" in run.refusal("dispatch", agent=ann, task="Take", attachments=[str(secret)])

    own = run("upload", name="own.png", content=base64.b64encode(picture()).decode(), base64=True)
    listing = 'DO: ls "$JAW_ATTACHMENTS" "$JAW_EVIDENCE" | grep -v : | grep . > $SIGNALS/next'
    made = run("dispatch", agent=ann, task=f"Next\n{listing}", attachments=[own["id"]])
    crew.settled(made["id"])
    crew.signal("go")
    assert (own["image"], noted(crew, "next")) == (True, ["own.png"])


def test_too_many_or_too_large_files_are_refused_and_nothing_is_created(crew, tmp_path):
    small, large = picture_file(tmp_path / "small.png"), tmp_path / "large.bin"
    large.write_bytes(bytes(limits.FILE_BYTES + 1))
    ids = [upload(crew.panel, "a.txt", b"a").json()["id"] for _ in range(21)]

    assert "At most 20 files" in crew.refusal("tasks create", "T", *["--attach", small] * 21)
    assert "large.bin is over the limit of 25 MB" in crew.refusal("tasks create", "T", "--attach", large)
    assert "cannot be attached" in crew.refusal("tasks create", "T", "--attach", tmp_path)
    assert "25 MB" in upload(crew.panel, "large", large.read_bytes()).text
    assert "At most 20 files" in crew.api("POST", "/tasks", {"title": "T", "attachments": ids}).text
    assert crew.api("POST", "/tasks", {"title": "", "attachments": ids[:20]}).status_code == 400
    assert crew.team("tasks list") == []

    largest = upload(crew.panel, "largest", bytes(limits.FILE_BYTES)).json()["id"]
    task = crew.api("POST", "/tasks", {"title": "T", "attachments": [*ids[:19], largest], "backlog": True}).json()
    assert len(set(names(crew.task(task["id"])["attachments"]))) == 20


def test_only_plain_files_become_evidence_and_a_later_run_can_replace_them(crew, tmp_path):
    (crew.signals / "shot").write_bytes(picture())
    (crew.signals / "leave.sh").write_text(f"""cd "$JAW_EVIDENCE"
        cp {crew.signals}/shot shot.png; cp shot.png again.png; echo '<svg onload="x()"/>' > fake.png
        echo old > old.log; echo a > twice; ln twice hard
        ln -s {crew.panel.home}/boss-token token; ln -s {crew.panel.home} home; mkfifo pipe
        head -c 26300000 /dev/zero > huge
        mkdir -p a/b/c/d/e .git; echo deep > a/b/log; echo x > .git/x; echo Pass it > GEMINI.md
        echo odd > "$(printf 'new\\nline\\377')"
    """)
    ann = seat(crew, "ann", FOLLOWING)

    task = crew.settled(crew.add(f"echo 1 > code; sh {crew.signals}/leave.sh"))

    kept = {each["name"]: each for each in task["evidence"] if each["url"]}
    assert set(kept) == {"GEMINI.md.txt", "a/b/log", "again.png", "fake.png", "new line_", "old.log", "shot.png"}
    assert set(names(task["evidence"])) - set(kept) == {"a/b/c/d/e", "hard", "home", "huge", "pipe", "token", "twice"}
    assert task["files"] == ["code"]
    pages = crew.panel.logged_in()
    shot, fake = (pages.get(f"/evidence/{kept[name]['id']}/") for name in ("shot.png", "fake.png"))
    assert (shot.headers["Content-Type"], fake.headers["Content-Type"]) == ("image/png", "application/octet-stream")
    assert pages.get(shot.url, headers={"If-None-Match": shot.headers["ETag"]}).status_code == 304

    script = 'echo 2 > code; cd "$JAW_EVIDENCE"; rm -r a fake.png new* G*; echo new > old.log; cp shot.png again.png'
    task = crew.reply(task["id"], script)

    assert "> huge (Not kept: it is over 25 MB.)" in crew.prompts(ann)[-1]
    is_current = {each["name"]: each["commit"] == task["commit"] for each in task["evidence"]}
    assert is_current == {"again.png": True, "old.log": True, "shot.png": False}

    task = crew.reply(task["id"], 'cd "$JAW_EVIDENCE"; rm *; for n in $(seq 99); do echo $n > $n; done')
    assert [sum(bool(each[key]) for each in task["evidence"]) for key in ("url", "left_out")] == [50, 10]


def test_the_diff_shows_both_sides_of_a_raster_image_and_nothing_else(crew, repo):
    git(repo, "add", picture_file(repo / "logo.png"))
    commit(repo, {"other": "text"})
    picture_file(crew.signals / "blue", "blue")
    seat(crew, "ann")
    task = crew.settled(crew.add(r"cp $SIGNALS/blue logo.png; printf '<svg>\0' > fake.png; echo '<svg/>' > a.svg"))
    pages, changes = crew.panel.logged_in(), f"/teams/{crew.name}/tasks/{task['id']}/changes"

    def side(path, which):
        return pages.get(f"{changes}/image/", params={"path": path, "side": which})

    assert [side("logo.png", which).content for which in ("before", "after")] == [picture(), picture("blue")]
    assert [side(path, "after").status_code for path in ("fake.png", "a.svg", "other")] == [404] * 3
    shown = [pages.get(f"{changes}/diff/?path={path}").text.count("<img") for path in ("logo.png", "fake.png", "a.svg")]
    assert shown == [2, 0, 0]


def test_files_come_back_with_a_backup_and_go_with_their_team(panel, repo, tmp_path):
    crew, shot = Crew(panel, repo), picture_file(tmp_path / "shot.png")
    crew.seat("ann")
    task = crew.settled(crew.add('echo proof > "$JAW_EVIDENCE/log"', "--attach", shot))
    backup = panel.json("backup")["path"]

    def blobs():
        with closing(sqlite3.connect(panel.home / "jaw.sqlite3")) as database:
            return database.execute("SELECT count(*) FROM tasks_app_blob").fetchone()[0]

    assert blobs() == 2
    panel.api("DELETE", "/api/teams/crew").raise_for_status()
    wait_for(lambda: blobs() == 0)
    assert not [*panel.home.rglob("shot.png")]

    restore(crew, backup)

    files = [panel.api("GET", each["url"]).content for each in (*task["attachments"], *task["evidence"])]
    assert files == [picture(), b"proof\n"]
