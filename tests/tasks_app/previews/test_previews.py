"""Previews on a real panel, with Python's own file server."""

import itertools
import socket
import sys

import httpx
import psutil
from websockets.sync.client import connect

from tests.support.crew import FOLLOWING, Crew
from tests.support.panel import is_alive
from tests.support.previews import SERVE_FILES, is_listening, visit
from tests.support.repos import commit, git
from tests.support.waiting import wait_for
from tests.tasks_app.tools.conftest import Client

# Echoes requests and messages, on IPv6 alone where the machine has it, and forbids framing as Django does.
ECHO = """
import os, socket
from websockets.sync.server import serve

def answer(connection, request):
    if "Upgrade" not in request.headers:
        response = connection.respond(302, f"{request.path} {request.headers['Host']}")
        response.headers["Location"] = f"http://localhost:{os.environ['JAW_PORT']}/next"
        response.headers["X-Frame-Options"] = "DENY"
        response.headers["Content-Security-Policy"] = "frame-ancestors 'none'; img-src 'self'"
        return response

def echo(connection):
    for message in connection:
        connection.send(message)

try:
    listener = socket.create_server(("::1", int(os.environ["JAW_PORT"])), family=socket.AF_INET6)
except OSError:
    listener = socket.create_server(("127.0.0.1", int(os.environ["JAW_PORT"])))
serve(echo, sock=listener, process_request=answer, subprotocols=["vite-hmr"]).serve_forever()
"""
_numbers = itertools.count(1)


def crew_with_a_task(panel, repo, script="echo one > page", **settings):
    crew = Crew(panel, repo, f"crew{next(_numbers)}", **{"preview": SERVE_FILES} | settings)
    crew.seat(f"ada-{crew.name}", FOLLOWING)
    return crew, at_rest(crew, crew.add(script))


def at_rest(crew, task_id):
    assert crew.api("GET", f"/tasks/{task_id}/wait").json()["at_rest"]
    return task_id


def start(crew, task_id, **body):
    return crew.api("POST", f"/tasks/{task_id}/preview", body).raise_for_status().json()


def until(crew, task_id, **fields):
    def matching():
        preview = crew.api("GET", f"/tasks/{task_id}/preview").json()
        return preview if fields.items() <= preview.items() else None

    return wait_for(matching, 60, f"the preview to have {fields}")


def processes_of_previews(panel):
    folder = str(panel.home / "previews")
    keepers = [each for each in panel.offspring() if any(word.startswith(folder) for word in words_of(each))]
    return [process for keeper in keepers for process in (keeper, *keeper.children(recursive=True))]


def words_of(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []


def test_it_is_set_up_and_confined_follows_commits_and_ends_with_its_task(shared_panel, repo):
    commit(repo, {".gitignore": "installed\nsecret\n"})
    setup = "echo once >> installed"
    serve = f"cat {shared_panel.home}/boss-token > secret; touch {repo}/stray; {SERVE_FILES}"
    crew, task = crew_with_a_task(shared_panel, repo, setup=setup, preview=serve, approval=True)
    refs = git(repo, "for-each-ref", "refs/jaw/worktrees")

    preview = crew.team("tasks preview", task)
    assert httpx.URL(preview["url"]).host.endswith(".localhost")
    assert [visit(shared_panel, preview, path).text for path in ("/page", "/secret")] == ["one\n", ""]
    assert not (repo / "stray").exists()
    assert start(crew, task)["port"] == preview["port"]

    again = until(crew, task, state="ready", commit=crew.reply(task, "echo two > page")["commit"])
    assert again["url"] == preview["url"]
    assert [visit(shared_panel, preview, path).text for path in ("/page", "/installed")] == ["two\n", "once\n"]

    processes = processes_of_previews(shared_panel)
    crew.team("tasks approve", task)
    assert "has ended" in until(crew, task, state="stopped")["detail"]
    assert processes and not any(map(is_alive, processes)) and not is_listening(preview["port"])
    assert not list((shared_panel.home / "previews").iterdir())
    assert git(repo, "for-each-ref", "refs/jaw/worktrees").count("\n") == refs.count("\n")
    assert visit(shared_panel, preview).status_code == 503

    assert visit(shared_panel, start(crew, task), "/page").text == "two\n"  # done, but not merged
    crew.team("merge")
    assert "is merged" in until(crew, task, state="stopped")["detail"]
    assert "is merged" in crew.refusal("tasks preview", task)


def test_its_output_shows_if_it_fails_and_the_next_commit_gets_a_new_try(shared_panel, repo):
    commit(repo, {"index.html": "Hello"})
    crew, task = crew_with_a_task(shared_panel, repo, preview="", approval=True)
    assert "--preview 'python3 -m http.server $JAW_PORT" in crew.refusal("tasks preview", task)

    crew.api("PATCH", "", {"preview": f"cat mended && {SERVE_FILES}", "setup": "echo No registry; exit 3"})
    failed = start(crew, task)
    assert (failed["state"], failed["url"], failed["output"]) == ("failed", None, "No registry")
    assert failed["detail"] == "The set-up failed. Its exit status was 3."

    crew.api("PATCH", "", {"setup": ""})
    complaint = crew.refusal("tasks preview", task)
    assert "ended before it answered" in complaint and "mended: No such file" in complaint

    until(crew, task, state="ready", commit=crew.reply(task, "touch mended")["commit"])
    assert crew.team("tasks preview", task, "--stop")["state"] == "stopped"


def test_requests_and_websockets_are_relayed_and_the_panel_is_not_there(shared_panel, repo):
    commit(repo, {"echo.py": ECHO})
    crew, task = crew_with_a_task(shared_panel, repo, preview=f"{sys.executable} echo.py")
    boss = Client(shared_panel, shared_panel.token)
    preview = boss("preview", team=crew.name, id=task)
    assert preview["state"] == "ready", preview
    viewer = httpx.URL(preview["url"]).netloc.decode()
    project = viewer.removeprefix("view.")

    framed = visit(shared_panel, preview, "/api/teams?a=%2F", in_frame=True)
    assert (framed.text, framed.headers["location"]) == (f"/api/teams?a=%2F {project}", "/next")
    assert "x-frame-options" not in framed.headers
    assert framed.headers["content-security-policy"] == "img-src 'self'"
    assert "sandbox" in visit(shared_panel, preview).headers["content-security-policy"]
    in_a_tab = visit(shared_panel, preview, "/cart", in_frame=True, headers={"Sec-Fetch-Dest": "document"})
    assert in_a_tab.headers["location"] == f"http://{viewer}/cart"
    assert visit(shared_panel, {"url": f"http://task-{task}-{'0' * 20}.localhost"}).status_code == 404

    with (
        socket.create_connection(("127.0.0.1", shared_panel.port)) as line,
        connect(f"ws://{project}/", sock=line, subprotocols=["vite-hmr"]) as hot,
    ):
        hot.send("text")
        hot.send(b"bytes")
        assert (hot.subprotocol, hot.recv(20), hot.recv(20)) == ("vite-hmr", "text", b"bytes")
        assert boss("preview", team=crew.name, id=task, stop=True)["state"] == "stopped"
        assert list(hot) == []


def test_an_agent_can_neither_start_one_nor_learn_its_address(shared_panel, repo):
    script = 'jaw team tasks preview "$JIKIME_TEAM_NAME" "$JAW_TASK_ID" > answer 2>&1; true'
    crew, _ = crew_with_a_task(shared_panel, repo, script)
    assert "Only the owner may use previews" in crew.read("answer")


def test_nothing_is_left_when_the_panel_or_the_keeper_is_killed(panel, repo):
    crew, task = crew_with_a_task(panel, repo, preview=f"setsid sleep 1000 & {SERVE_FILES}")
    preview, processes = start(crew, task), processes_of_previews(panel)
    processes[0].kill()
    until(crew, task, state="failed")
    assert not any(map(is_alive, processes))

    preview, processes = start(crew, task), processes_of_previews(panel)
    assert len(processes) >= 3
    panel.kill()
    wait_for(lambda: not any(map(is_alive, processes)))
    assert not is_listening(preview["port"])

    panel.start()
    wait_for(lambda: not list((panel.home / "previews").iterdir()))
    assert start(crew, task)["url"] == preview["url"]


def test_their_number_and_their_disk_are_bounded(make_panel, repo):
    panel = make_panel(env={"JAW_MAX_PREVIEWS": 2, "JAW_PREVIEW_MB": 1})
    crew, first = crew_with_a_task(panel, repo)
    second, third, large = (crew.add(f"head -c {size} /dev/urandom > f{size}") for size in (1, 2, 2_000_000))
    crew.wait()

    oldest, _ = start(crew, first), start(crew, second)
    visit(panel, oldest)
    start(crew, third)
    assert f"room for that of #{third}" in until(crew, second, state="stopped")["detail"]
    assert visit(panel, oldest).status_code == 200

    start(crew, large)
    assert "limit of 1 MB" in until(crew, large, state="stopped")["detail"]


def test_a_server_that_never_answers_fails_and_is_removed_when_nobody_looks(make_panel, repo):
    panel = make_panel(env={"JAW_PREVIEW_START_SECONDS": 1, "JAW_PREVIEW_IDLE_SECONDS": 2})
    crew, task = crew_with_a_task(panel, repo, preview="echo Compiling; sleep 1000")
    failed = start(crew, task)
    assert "Nothing answered on port" in failed["detail"]
    assert (failed["output"], processes_of_previews(panel)) == ("Compiling", [])
    assert until(crew, task, state="stopped")["detail"] == "Nobody was using it."
