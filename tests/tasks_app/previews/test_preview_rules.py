import json

import pytest

from jaw_web.access.caller import OWNER
from jaw_web.errors import Refused
from tasks_app.actions import previews
from tasks_app.actions.task_create import create_tasks
from tasks_app.state.task_draft import TaskDraft
from tasks_app.workspaces.preview_commands import likely_previews
from tests.tasks_app.state.desk import Desk


def scripts(**named):
    return {"package.json": json.dumps({"scripts": named})}


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        (scripts(dev="vite") | {"index.html": ""}, ["npm run dev -- --port $JAW_PORT --strictPort"]),
        (scripts(dev="next dev", start="next start") | {"pnpm-lock.yaml": ""}, ["pnpm run dev --port $JAW_PORT"]),
        (scripts(start="vite build && node server.js"), ["PORT=$JAW_PORT npm run start"]),
        ({"manage.py": "", "uv.lock": ""}, ["uv run python manage.py runserver $JAW_PORT"]),
        ({"package.json": "[", "index.html": ""}, ["python3 -m http.server $JAW_PORT --bind 127.0.0.1"]),
        ({"package.json": '{"scripts": 1}'}, []),
    ],
)
def test_commands_are_suggested_from_the_files(tmp_path, files, commands):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert likely_previews(tmp_path) == commands


def test_a_python_server_is_suggested_in_the_set_ups_virtualenv(tmp_path):
    (tmp_path / "manage.py").touch()
    assert likely_previews(tmp_path, "python3 -m venv .venv") == [".venv/bin/python manage.py runserver $JAW_PORT"]


def test_a_refusal_says_why(db, settings):
    (task,) = create_tasks(OWNER, Desk(preview="serve").team, [TaskDraft(title="Paint")])
    with pytest.raises(Refused, match="no commit to preview yet"):
        previews.start(OWNER, task)
    settings.JAW_CLUSTER = True
    with pytest.raises(Refused, match=f"do not work in a cluster.*{task.branch}"):
        previews.start(OWNER, task)
