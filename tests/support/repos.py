"""Real git repositories, untouched by the developer's own git settings."""

import os
import subprocess

GIT_IDENTITY = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"


def git(folder, *args, check=True):
    """Run git in a folder and return its output."""
    env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *map(str, args)]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
    assert not check or done.returncode == 0, f"git {args} failed:\n{done.stderr}"
    return done.stdout.strip()


def commit(folder, files, message="Change files"):
    """Write and commit `{name: text}`; return the commit."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    git(folder, "add", "--", *files)
    git(folder, "commit", "-m", message)
    return git(folder, "rev-parse", "HEAD")


def make_repo(folder, files=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--initial-branch=main")
    commit(folder, files or {"README.md": "# Project\n"}, "First commit")
    return folder
