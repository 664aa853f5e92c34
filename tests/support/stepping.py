"""A script in place of Codex, whose one step lasts until the signal `go`. Resumed, it is done at once."""

import json

SCRIPT = """#!/bin/sh
say() {{ printf '%s\\n' "$@"; }}
cat > {signals}/prompt-$JAW_RUN_ID
say '{session}'
case " $* " in *" resume one "*) say '{answer}' '{ended}'; exit ;; esac
say '{step_began}'
touch {signals}/up
until [ -e {signals}/go ]; do sleep 0.05; done
echo whole > step.txt
say '{step_ended}'
sleep 600
"""


def install_stepping_codex(panel, crew):
    step = {"id": "1", "type": "command_execution", "command": "npm test"}
    lines = {
        "session": {"type": "thread.started", "thread_id": "one"},
        "step_began": {"type": "item.started", "item": step},
        "step_ended": {"type": "item.completed", "item": step},
        "answer": {"type": "item.completed", "item": {"type": "agent_message", "text": "TASK_DONE: It is blue."}},
        "ended": {"type": "turn.completed"},
    }
    program = panel.bin / "codex"
    program.write_text(SCRIPT.format(signals=crew.signals, **{name: json.dumps(line) for name, line in lines.items()}))
    program.chmod(0o755)
    return program
