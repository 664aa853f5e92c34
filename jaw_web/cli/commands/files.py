"""`jaw upload` and `jaw team tasks download`."""

from __future__ import annotations

import os

from jaw_web.cli import attaching
from jaw_web.cli.call import Call
from jaw_web.cli.command import TASK, TEAM, arg, command, path
from jaw_web.cli.failure import Failure
from jaw_web.cli.output import table


@command(
    "upload",
    "Store files, and print their ids for the `attachments` of an MCP tool or an API call.",
    arg("files", "FILE", "the files", nargs="+"),
)
def upload(call: Call) -> None:
    stored = attaching.upload(call, call.args["files"])
    call.show(stored, lambda _: table([(each["id"], each["name"]) for each in stored], "ID", "NAME"))


@command(
    "team tasks download",
    "Save a task's attachments and evidence in a folder.",
    TEAM,
    TASK,
    arg("folder", "DIR", "a new or empty folder, which gets `attachments` and `evidence`", type=path),
)
def download(call: Call) -> None:
    folder = call.args.pop("folder")
    task = call.fetch("GET", "/teams/{team}/tasks/{id}")
    urls = {f"attachments/{each['name']}": each["url"] for each in task["attachments"]}
    for each in task["evidence"]:
        if each["url"]:
            below = "" if each["task"] == task["id"] else f"task-{each['task']}/"
            urls[f"evidence/{below}{each['name']}"] = each["url"]
    saved = []
    try:
        if os.path.lexists(folder) and os.listdir(folder):
            raise Failure(f"{folder} is not empty. Name a new folder.")
        for name, url in urls.items():
            if ".." in name.split("/"):
                raise Failure(f"The panel named a file outside the folder: {name}")
            content = call.panel.ask("GET", url.removeprefix("/api"), {})
            saved.append(target := os.path.join(folder, name))
            os.makedirs(os.path.dirname(target), exist_ok=True)
            with open(target, "xb") as file:
                file.write(content)
    except OSError as error:
        raise Failure(f"{error.filename} cannot be written: {error.strerror}. Name another folder.") from None
    call.show(saved, lambda _: "\n".join(saved) or f"Task {task['id']} has no attachments and no evidence.")
