"""A team of scripted agents on a real panel. Each agent is a shell script, run as the `command` runtime."""

import itertools

from tests.support.repos import git
from tests.support.waiting import wait_for

# Does what the lines of its prompt that start with `DO:` say, so that each task carries its own script.
OBEDIENT = 'eval "$(sed -n "s/^DO: //p" "$PROMPT")"'
# Does what the last such line says, which is that of the latest reply.
FOLLOWING = 'eval "$(sed -n "s/^DO: //p" "$PROMPT" | tail -n 1)"'
PASSING = "echo VERDICT: PASS"
PRELUDE = """PROMPT="$TMPDIR/prompt"; cat > "$PROMPT"
SIGNALS={signals}
told() {{ grep -v '^DO: ' "$PROMPT" | grep -qF -- "$1"; }}
signal() {{ touch "$SIGNALS/$1"; }}
await() {{ until [ -e "$SIGNALS/$1" ]; do sleep 0.05; done; }}
first_time() {{ mkdir "$SIGNALS/${{1:-once-$JAW_TASK_ID}}" 2>/dev/null; }}
cp "$PROMPT" "$SIGNALS/prompt-$JAW_RUN_ID"
"""
_numbers = itertools.count(1)


class Crew:
    """Scripts may call `told TEXT`, `signal NAME`, `await NAME` and `first_time`."""

    def __init__(self, panel, repo, name="crew", **settings):
        self.panel, self.repo, self.name = panel, repo, name
        self.signals = panel.root / f"signals-{next(_numbers)}"
        self.signals.mkdir()
        flags = [word for key, value in settings.items() for word in _flag(key, value)]
        self.team("init", *(["--repo", repo] if repo else ["--no-repo"]), *flags)

    def hire(self, name, script=OBEDIENT, *flags):
        path = self.signals / f"{name}.sh"
        path.write_text(PRELUDE.format(signals=self.signals) + script + "\n")
        return self.panel.json("employee", "add", name, "--runtime", "command", "--command", f"sh {path}", *flags)

    def seat(self, name, script=OBEDIENT, *flags, hire=()):
        self.hire(name, script, *hire)
        return self.team("spawn", name, *flags)

    def team(self, command, *args, **options):
        return self.panel.json("team", *command.split(), self.name, *args, **options)

    def refusal(self, command, *args, **options):
        done = self.panel.jaw("team", *command.split(), self.name, *args, check=False, **options)
        assert done.returncode == 1, done
        return done.stderr

    def api(self, method, path, body=None, **options):
        return self.panel.api(method, f"/api/teams/{self.name}{path}", body, **options)

    def add(self, script="true", *flags, title="A task"):
        return self.team("tasks create", title, "--desc", f"DO: {script}", *flags)["id"]

    def task(self, task_id):
        return self.api("GET", f"/tasks/{task_id}").raise_for_status().json()

    def settled(self, task_id):
        """The task, once nothing more can happen to it without a person."""
        waited = self.panel.jaw("team", "tasks", "wait", self.name, task_id, "--timeout", 60, check=False)
        assert waited.returncode in (0, 1), self.task(task_id)
        return self.task(task_id)

    def wait(self, timeout=100):
        """True if every task is done."""
        command = ("team", "tasks", "wait", self.name, "--timeout", timeout)
        waited = self.panel.jaw(*command, check=False, timeout=timeout + 20)
        assert waited.returncode in (0, 1), self.team("tasks list")
        return waited.returncode == 0

    def until(self, task_id, **fields):
        def matching():
            task = self.task(task_id)
            return task if all(task[name] == value for name, value in fields.items()) else None

        return wait_for(matching, 60, f"#{task_id} to have {fields}")

    def runs(self, agent=None):
        runs = sorted(self.panel.json("run", "list", "--team", self.name), key=lambda run: run["id"])
        return [run for run in runs if agent in (None, run["agent"])]

    def prompt(self, run_id):
        return (self.signals / f"prompt-{run_id}").read_text()

    def prompts(self, agent):
        return [self.prompt(run["id"]) for run in self.runs(agent)]

    def signal(self, name):
        (self.signals / name).touch()

    def heard(self, name):
        wait_for((self.signals / name).exists, 60, f"the signal {name}")

    def reply(self, task_id, script):
        """Have a `FOLLOWING` member run a script as a correction. Returns the task that goes on, once it is at rest."""
        return self.settled(self.team("tasks reply", task_id, f"ok and this too pls\nDO: {script}")["id"])

    def log(self, revision="main"):
        """The subjects of a branch's commits, oldest first, without the repository's first."""
        return git(self.repo, "log", "--reverse", "--format=%s", revision).splitlines()[1:]

    @property
    def integration(self):
        return f"jaw/{self.name}/integration"

    def files(self, revision=None):
        return git(self.repo, "ls-tree", "-r", "--name-only", revision or self.integration).splitlines()

    def read(self, path, revision=None):
        return git(self.repo, "show", f"{revision or self.integration}:{path}")


def gates_of(task):
    return [(gate["gate"], gate["outcome"]) for gate in task["gates"]]


def _flag(key, value):
    flag = f"--{key.replace('_', '-')}"
    return [flag] if value is True else [flag, str(value)]
