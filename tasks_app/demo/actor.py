"""The program behind every member of the demo. It plays its part of story.yaml, with real files and real commands."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import yaml

PAUSES = 36  # about how many the story's longest chain of steps has
ATTEMPT = re.compile(r"Attempt ([A-Z])\n.*?the git tree ([0-9a-f]+)", re.DOTALL)

Story = dict[str, Any]


def read_story(language: str) -> Story:
    file = Path(__file__).with_name(f"story.{language}.yaml")
    story: Story = _retold(_read(file.with_name("story.yaml")), _read(file) if file.exists() else {})
    return story


def _read(file: Path) -> Any:
    return yaml.safe_load(file.read_text(encoding="utf-8"))


def _retold(part: Any, translations: dict[str, str]) -> Any:
    if isinstance(part, dict):
        return {name: _retold(each, translations) for name, each in part.items()}
    if isinstance(part, list):
        return [_retold(each, translations) for each in part]
    return next((text for opening, text in translations.items() if part.startswith(opening)), part)


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def _argv(command: str) -> list[str]:
    return [sys.executable if word == "python" else word for word in shlex.split(command)]


class Actor:
    def __init__(self, seconds: float, language: str) -> None:
        self.pause = seconds / PAUSES
        self.story = read_story(language)
        self.lines = self.story["lines"]
        self.team = os.environ["JIKIME_TEAM_NAME"]

    def act(self, prompt: str) -> None:
        task_id = os.environ.get("JAW_TASK_ID")
        task = self.tasks("get", task_id) if task_id else {}
        parts = {part["title"]: part for part in (*self.story["tasks"], self.story["contest"], self.story["whole"])}
        part = parts.get(task.get("title"))
        if os.environ["JAW_PURPOSE"] == "pick":
            self.pick(self.story["contest"], dict(ATTEMPT.findall(prompt)))
        elif os.environ["JIKIME_ROLE"] == "reviewer":
            self.review(part or self.story["whole"])
        elif part is None:
            self.say(self.story["unscripted"])
        elif part is self.story["contest"]:
            self.play(part["attempts"].get(os.environ["JIKIME_AGENT_ID"], [{"say": self.story["unscripted"]}]))
        elif part is self.story["whole"] and not task["subtasks"]:
            self.delegate()
        else:
            written = [name for step in part["work"] for name in step.get("write", ())]
            again = "rework" in part and all(Path(name).exists() for name in written)
            self.play(part["rework" if again else "work"])

    def delegate(self) -> None:
        self.play(self.story["plan"])
        ids: dict[str, int] = {}
        for part in self.story["tasks"]:
            flags = ["--desc", part["description"], "--dod", part["dod"], "--agent", part["agent"]]
            if after := part.get("after"):
                flags += ["--depends-on", ",".join(str(ids[key]) for key in after)]
            ids[part["key"]] = self.tasks("create", part["title"], *flags)["id"]
            self.say(self.lines["created"].format(id=ids[part["key"]], **part), pauses=0.3)
        self.say(self.lines["handed_out"])

    def review(self, part: Story) -> None:
        """The verdict is earned: it passes only if each of its commands does."""
        passed = self.play(part["review"])
        self.say(part["passed"] if passed else part.get("failed", self.lines["failed"]))
        self.say(f"VERDICT: {'PASS' if passed else 'FAIL'}", pauses=0)

    def pick(self, part: Story, trees: dict[str, str]) -> None:
        """The pick is earned too: it unpacks each attempt, and tries it."""
        holds = {}
        for letter, tree in trees.items():
            with tempfile.TemporaryDirectory() as folder:
                subprocess.run(
                    ["tar", "-xC", folder], input=subprocess.check_output(["git", "archive", tree]), check=True
                )
                tried = subprocess.run(_argv(part["trial"]), cwd=folder, capture_output=True, check=False)
            holds[letter] = tried.returncode == 0
            self.say(part["holds" if holds[letter] else "breaks"].format(letter))
        self.say(f"PICK: {max(holds, key=holds.__getitem__)}", pauses=0)

    def play(self, steps: list[Story]) -> bool:
        passed = True
        for step in steps:
            if "say" in step:
                self.say(step["say"])
            elif "write" in step:
                write_files(Path(), step["write"])
                self.say("\n".join(self.lines["wrote"].format(name=name) for name in step["write"]))
            elif "show" in step:
                shutil.copy(Path(__file__).with_name(step["show"]), os.environ["JAW_EVIDENCE"])
                self.say(self.lines["left"].format(name=step["show"]), pauses=0)
            else:
                passed &= self.run(step["run"].strip(), step.get("log", ""))
        return passed

    def run(self, command: str, log: str = "") -> bool:
        done = subprocess.run(_argv(command), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        self.say(f"```console\n$ {command}\n{done.stdout.strip()}\n```")
        if log:
            write_files(Path(os.environ["JAW_EVIDENCE"]), {log: f"$ {command}\n{done.stdout}"})
        return done.returncode == 0

    def say(self, text: str, pauses: float = 1) -> None:
        time.sleep(self.pause * pauses)
        print(text.strip(), end="\n\n", flush=True)

    def tasks(self, verb: str, *arguments: str) -> Any:
        return json.loads(subprocess.check_output(["jaw", "team", "tasks", verb, self.team, *arguments, "--json"]))


if __name__ == "__main__":
    told = sys.stdin.buffer.read().decode()
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    Actor(float(sys.argv[1]), "".join(sys.argv[2:]) or "en").act(told)  # an older demo's members name no language
