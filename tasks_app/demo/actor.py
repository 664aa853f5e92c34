"""The program behind every member of the demo. It plays its part of story.yaml, with real files and real commands."""

import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import yaml

PAUSES = 36  # about how many the story's longest chain of steps has

Story = dict[str, Any]


def read_story() -> Story:
    story: Story = yaml.safe_load(Path(__file__).with_name("story.yaml").read_text(encoding="utf-8"))
    return story


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


class Actor:
    def __init__(self, seconds: float) -> None:
        self.pause = seconds / PAUSES
        self.story = read_story()
        self.team = os.environ["JIKIME_TEAM_NAME"]

    def act(self) -> None:
        task_id = os.environ.get("JAW_TASK_ID")
        task = self.tasks("get", task_id) if task_id else {}
        parts = {part["title"]: part for part in (*self.story["tasks"], self.story["whole"])}
        part = parts.get(task.get("title"))
        if os.environ["JIKIME_ROLE"] == "reviewer":
            self.review(part or self.story["whole"])
        elif part is None:
            self.say(self.story["unscripted"])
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
            self.say(f"Created **#{ids[part['key']]} {part['title']}** for {part['agent']}.", pauses=0.3)
        self.say("That is all handed out. I will be resumed with the results.")

    def review(self, part: Story) -> None:
        """The verdict is earned: it passes only if each of its commands does."""
        passed = self.play(part["review"])
        self.say(part["passed"] if passed else part.get("failed", "The command above failed."))
        self.say(f"VERDICT: {'PASS' if passed else 'FAIL'}", pauses=0)

    def play(self, steps: list[Story]) -> bool:
        passed = True
        for step in steps:
            if "say" in step:
                self.say(step["say"])
            elif "write" in step:
                write_files(Path(), step["write"])
                self.say("\n".join(f"- Wrote `{name}`" for name in step["write"]))
            else:
                passed &= self.run(step["run"].strip())
        return passed

    def run(self, command: str) -> bool:
        argv = [sys.executable if word == "python" else word for word in shlex.split(command)]
        done = subprocess.run(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        self.say(f"```console\n$ {command}\n{done.stdout.strip()}\n```")
        return done.returncode == 0

    def say(self, text: str, pauses: float = 1) -> None:
        time.sleep(self.pause * pauses)
        print(text.strip(), end="\n\n", flush=True)

    def tasks(self, verb: str, *arguments: str) -> Any:
        return json.loads(subprocess.check_output(["jaw", "team", "tasks", verb, self.team, *arguments, "--json"]))


if __name__ == "__main__":
    sys.stdin.read()
    Actor(float(sys.argv[1])).act()
