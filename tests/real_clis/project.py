"""A user's repository with a Python and a Node package to install, and the chores that an agent does in it."""

import json
import zipfile

from tests.support.repos import commit, git, make_repo

CHORES = {
    "git": """
        git status --short; git log --oneline; git fetch .; git blame README.md
        echo draft >> README.md; git diff --stat; git stash push README.md; git stash pop; git restore README.md
        git switch -c side; echo side > side.txt; git add side.txt; git commit -m "Add a side file"
        git switch -; git merge side; git branch -d side; git tag mine
    """,
    "jaw": 'jaw team tasks get "$JIKIME_TEAM_NAME" "$JAW_TASK_ID"',
    "pip": """
        python3 -m venv .venv
        .venv/bin/pip install --no-index --disable-pip-version-check packages/greeter-1.0-py3-none-any.whl
        .venv/bin/python -c 'import greeter'
    """,
    "npm": """
        npm install --offline --no-save --install-links ./packages/shouter
        node -e 'require("shouter")'
    """,
    "pty": """
        python3 -c 'import pty, sys; sys.exit(pty.spawn(["sh", "-c", "test -t 0 && stty size < /dev/tty"]))' < /dev/null
    """,
}
RUN_CHORES = """
for chore in chores/*.sh; do
    if output=$(sh -e "$chore" 2>&1); then echo "$chore: ok"; else echo "$chore: $output"; fi
done > chores.txt
"""
WHEEL = {
    "greeter.py": "",
    "greeter-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greeter\nVersion: 1.0\n",
    "greeter-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "greeter-1.0.dist-info/RECORD": "",
}


def make_project(folder):
    """The user is in the middle of their own work: one file is edited, one staged and one new."""
    make_repo(folder)
    (folder / "packages").mkdir()
    with zipfile.ZipFile(folder / "packages/greeter-1.0-py3-none-any.whl", "w") as wheel:
        for name, text in WHEEL.items():
            wheel.writestr(name, text)
    git(folder, "add", "packages")
    files = {
        ".gitignore": ".venv/\nnode_modules/\n",
        "package.json": json.dumps({"name": "project"}),
        "packages/shouter/package.json": json.dumps({"name": "shouter", "version": "1.0.0"}),
        "packages/shouter/index.js": "",
        "chores.sh": RUN_CHORES,
        **{f"chores/{name}.sh": script for name, script in CHORES.items()},
    }
    commit(folder, files)
    for name in ("README.md", "staged.txt", "new.txt"):
        (folder / name).write_text("The user's own.\n")
    git(folder, "add", "staged.txt")
    return folder


def state_of(checkout):
    """All that the user would notice changing, short of the panel's own branches."""
    files = {path: path.read_bytes() for path in checkout.rglob("*") if path.is_file() and ".git" not in path.parts}
    refs = [line for line in git(checkout, "for-each-ref").splitlines() if "/jaw/" not in line]
    return files, refs, git(checkout, "status", "--short", "--branch"), (checkout / ".git/config").read_text()
