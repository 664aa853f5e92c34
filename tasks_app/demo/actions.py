import shlex
import sys
import tempfile
from pathlib import Path

from django.conf import settings
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from tasks_app.actions.members import spawn
from tasks_app.actions.task_create import dispatch, set_goal
from tasks_app.actions.teams import create_team, free_team_name
from tasks_app.demo import actor
from tasks_app.git import Repository
from tasks_app.models import Team


def start_demo(caller: Caller) -> Team:
    """Each call makes a new team on a new copy of the sample."""
    caller.require_owner(_("start the demo"))
    language = get_language() or "en"
    story = actor.read_story(language)
    team = create_team(
        caller,
        free_team_name("demo"),
        repo=str(_sample_repository(story["repository"])),
        description=_("A demo. Its members are scripts, not AI models; the scheduler, checks and merges are real."),
        check_command=shlex.join([sys.executable, "-m", "unittest"]),
    )
    command = shlex.join([sys.executable, "-P", actor.__file__, str(settings.JAW_DEMO_SECONDS), language])
    for member in story["members"]:
        spawn(caller, team, runtime="command", command=command, run_brief=False, **member)
    set_goal(caller, team, story["goal"])
    first, *rivals = story["contest"]["attempts"]
    dispatch(caller, team, agent=first, also=rivals, text=story["contest"]["title"])
    return team


def _sample_repository(files: dict[str, str]) -> Path:
    samples = Path(settings.JAW_HOME) / "demo"
    samples.mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="tally-", dir=samples))
    repository = Repository.create_private(folder)
    actor.write_files(folder, files)
    repository.git("add", "--force", "--", *files)
    first = repository.commit_tree(repository.git("write-tree").text, [], "Start Tally")
    repository.git("update-ref", "refs/heads/main", first)
    return folder
