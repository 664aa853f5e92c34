import subprocess


def git(folder, *args, check=True):
    """Run git as a user or an agent would."""
    done = subprocess.run(["git", "-C", folder, *args], capture_output=True, text=True, check=False)
    assert not (check and done.returncode), done.stderr
    return done.stdout.rstrip("\n")


def write(folder, files):
    """Write the files; None deletes one."""
    for name, content in files.items():
        path = folder / name
        if content is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


def commit(folder, files):
    write(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "-m", "Change")
    return git(folder, "rev-parse", "HEAD")


def init(folder, files):
    folder.mkdir(parents=True)
    git(folder, "init", "--template=", "--initial-branch=main")
    return commit(folder, files)


def side_commit(folder, files, start="main"):
    """A commit on top of `start` that is on no branch."""
    git(folder, "switch", "--detach", start)
    write(folder, files)
    git(folder, "add", "--all", "--force")
    made = commit(folder, {})
    git(folder, "switch", "main")
    return made


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.relative_to(folder).parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def names(folder, revision):
    return set(git(folder, "ls-tree", "-r", "-z", "--name-only", revision).split("\0")[:-1])


def script(path, body):
    write(path.parent, {path.name: f"#!/bin/sh\n{body}\n"})
    path.chmod(0o755)
    return str(path)
