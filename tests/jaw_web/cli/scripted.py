"""An employee that does as it is told: it runs the shell commands that its task spells out."""

import shlex

AGENT = """
import re, subprocess, sys
orders = re.findall(r"RUN<<(.*?)>>", sys.stdin.read(), re.S)
sys.exit(subprocess.run(["sh", "-c", orders[-1] if orders else "echo Nothing to do."]).returncode)
"""
COMMAND = shlex.join(["python", "-c", AGENT])


def hire(panel, name):
    assert panel.api("POST", "/api/employees", {"name": name, "command": COMMAND}).status_code == 200
    return name


def order(script):
    return f"A scripted job\nRUN<<{script}>>"


def until_exists(path):
    return f"until [ -e {shlex.quote(str(path))} ]; do sleep 0.05; done"


def task_of(panel, team, task):
    return panel.api("GET", f"/api/teams/{team}/tasks/{task}").json()


def runs_of(panel, team):
    return panel.api("GET", f"/api/runs?team={team}").json()
