"""A team on a real panel, with scripted employees, and its board in a browser."""

import itertools
import shlex
from urllib.parse import quote

_numbers = itertools.count(1)


class Stage:
    def __init__(self, panel, folder, *init_options):
        self.panel, self.folder = panel, folder
        self.name = f"팀 {next(_numbers)}"
        self.url = f"{panel.url}/teams/{quote(self.name)}/"
        panel.jaw("team", "init", self.name, *(init_options or ["--no-repo"]))

    def hire(self, script):
        """An employee that runs a shell script, in which `cue NAME` waits for the test's `cue(NAME)`."""
        name = f"Actor {next(_numbers)}"
        program = self.folder / f"{name}.sh"
        wait = f'cue() {{ until [ -e {shlex.quote(str(self.folder))}/"$1" ]; do sleep 0.02; done; }}'
        program.write_text(f"prompt=$(cat)\n{wait}\n{script}\n")
        self.panel.jaw("employee", "add", name, "--runtime", "command", "--command", shlex.join(["sh", str(program)]))
        return name

    def cue(self, name):
        (self.folder / name).touch()

    def tasks(self, verb, *args, **options):
        return self.panel.json("team", "tasks", verb, self.name, *args, **options)

    def add(self, title, *options):
        return self.tasks("create", title, *options)["id"]

    def dispatch(self, agent, text):
        return self.panel.json("dispatch", "--team", self.name, "--agent", agent, "--task", text, "--no-wait")["id"]

    def open(self, open_page, task=None, **options):
        page = open_page(self.panel, **options)
        page.goto(self.url + (f"tasks/{task}/" if task else ""))
        page.wait_for_selector("body[data-online]")
        return page


def card(page, task, status=None):
    return page.locator(f"#column-{status} #card-{task}" if status else f"#card-{task}")


def forgive(page, what):
    """The browser logs every refusal and every lost connection as an error."""
    page.errors[:] = [error for error in page.errors if what not in error]
