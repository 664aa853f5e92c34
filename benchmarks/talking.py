"""The program behind `talker`. Each event says its number and when it was printed."""

import json
import os
import random
import sys
import time
from pathlib import Path


def event(number: int) -> dict[str, object]:
    """By turns a sentence, a tool call and its result."""
    stamp = f"tick-{number}-{time.time():.4f}"
    kind, block = [
        ("assistant", {"type": "text", "text": f"I will look at the **upload** handler next. {stamp}"}),
        ("assistant", {"type": "tool_use", "id": f"call{number}", "name": "Bash", "input": {"command": f"ls {stamp}"}}),
        ("user", {"type": "tool_result", "tool_use_id": f"call{number - 1}", "content": f"handler.py {stamp}"}),
    ][number % 3]
    return {"type": kind, "message": {"id": f"message{number}", "content": [block]}}


def talk(events: int, per_second: int, go: Path) -> None:
    sys.stdin.readline()
    while per_second and not go.exists():
        time.sleep(0.5)
    began = time.time() + random.Random(os.environ["JAW_RUN_ID"]).random()
    for number in range(events):
        if per_second:
            time.sleep(max(0, began + number / per_second - time.time()))
        print(json.dumps(event(number)), flush=bool(per_second))
    while per_second and go.exists():
        time.sleep(0.5)
    print(json.dumps({"type": "result", "subtype": "success", "is_error": False, "result": "TASK_DONE: Talked."}))


if __name__ == "__main__":
    talk(int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
