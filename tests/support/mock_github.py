"""A mock of GitHub's API on loopback, for the real `gh`. Its one repository is a real bare one.

`gh` speaks plain HTTP to the host github.localhost, and the mock is its proxy for every host.
So no request can reach GitHub.
"""

import fcntl
import itertools
import json
import os
import re
import shlex
import subprocess
import threading
import time
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.programs import CHECKOUT, need
from tests.support.repos import commit, git

SERVER, REPOSITORY, TOKEN, VIEWER = "github.localhost", "acme/shop", "token-for-the-mock", "me"
WEB = f"http://{SERVER}/{REPOSITORY}"
PAGE = 100
_ids = itertools.count(50_000_000_000)


@cache
def real_gh():
    """conda-forge's, installed once."""
    folder = CHECKOUT / ".panel_cache"
    folder.mkdir(exist_ok=True)
    with (folder / "gh.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (program := folder / "gh/bin/gh").exists():
            options = ["--yes", "--root-prefix", folder / "conda", "--prefix", folder / "gh", "--override-channels"]
            command = [need("micromamba"), "create", *options, "--channel", "conda-forge", "gh"]
            subprocess.run(command, env=os.environ | {"MAMBA_REGISTER_ENVS": "false"}, capture_output=True, check=True)
    return program


def said(body, by="rita", **more):
    author = by and {"__typename": "Bot" if by.endswith("bot") else "User", "login": by}
    node = {"id": f"N_{next(_ids)}", "url": f"{WEB}#said", "body": body, "author": author}
    return node | {"viewerDidAuthor": by == VIEWER, "isMinimized": False} | more


@dataclass
class Pull:
    github: "MockGitHub"
    number: int
    branch: str
    title: str
    body: str
    state: str = "OPEN"
    draft: bool = False
    mergeable: str = "MERGEABLE"
    merge_commit: str | None = None
    frozen: list | None = None  # its commits, once it is merged or closed
    jobs: dict = field(default_factory=dict)  # by commit
    reviews: list = field(default_factory=list)
    threads: list = field(default_factory=list)
    comments: list = field(default_factory=list)

    @property
    def url(self):
        return f"{WEB}/pull/{self.number}"

    @property
    def commits(self):
        return self.frozen or git(self.github.origin, "rev-list", "--reverse", f"main..{self.branch}").split()

    def job(self, name, conclusion, log=None):
        number = next(_ids)
        self.github.logs[number] = log
        run = {"event": "pull_request", "workflow": {"name": "CI"}}
        self.jobs.setdefault(self.commits[-1], []).append(
            {"__typename": "CheckRun", "id": f"CR_{number}", "databaseId": number, "name": name}
            | {"status": "COMPLETED" if conclusion else "IN_PROGRESS", "conclusion": conclusion}
            | {"detailsUrl": f"{WEB}/actions/runs/1/job/{number}", "title": None, "summary": None}
            | {"checkSuite": {"app": {"slug": "github-actions"}, "workflowRun": run}}
        )

    def status(self, context, state, description, url):
        node = {"__typename": "StatusContext", "id": f"SC_{next(_ids)}", "context": context, "state": state}
        self.jobs.setdefault(self.commits[-1], []).append(node | {"description": description, "targetUrl": url})

    def review(self, state, body="", by="rita"):
        self.reviews.append(said(body, by, state=state))

    def line_comment(self, path, line, body, by="rita"):
        comment = said(body, by, state="SUBMITTED", diffHunk="@@ -0,0 +1 @@\n+the line", replyTo=None)
        self.threads.append({"isResolved": False, "path": path, "line": line, "comments": {"nodes": [comment]}})
        return self.threads[-1]

    def push(self, files, message):
        """As someone else."""
        commit(clone := self.github.clone(self.branch), files, message)
        git(clone, "push")

    def force_push(self):
        git(clone := self.github.clone(self.branch), "rebase", "origin/main")
        git(clone, "commit", "--amend", "--message", "Reworded")
        git(clone, "push", "--force")

    def close(self):
        self.frozen, self.state = self.commits, "CLOSED"

    def merge(self, how="squash"):
        commits, clone = self.commits, self.github.clone("main")
        if how == "rebase":
            git(clone, "cherry-pick", "-x", *commits)
        else:
            git(clone, "merge", *(["--squash"] if how == "squash" else ["--no-ff", "--no-commit"]), commits[-1])
            git(clone, "commit", "--message", f"{self.title} (#{self.number})")
        git(clone, "push", "origin", "main", f":{self.branch}")
        self.frozen, self.merge_commit, self.state = commits, git(clone, "rev-parse", "HEAD"), "MERGED"

    def node(self, after):
        commits = self.commits
        jobs = self.jobs.get(commits[-1])
        return {
            **{"id": f"PR_{self.number}", "number": self.number, "url": self.url, "title": self.title},
            **{"state": self.state, "isDraft": self.draft, "mergeable": self.mergeable, "reviewDecision": None},
            **{"headRefName": self.branch, "baseRefName": "main", "headRefOid": commits[-1], "body": self.body},
            "mergeCommit": self.merge_commit and {"oid": self.merge_commit},
            "commits": {"nodes": [{"commit": {"oid": each}} for each in commits]},
            "head": {
                "nodes": [{"commit": {"statusCheckRollup": jobs and {"contexts": page(jobs, after.get("jobs"))}}}]
            },
            "reviews": page(self.reviews, after.get("reviews")),
            "reviewThreads": page(self.threads, after.get("threads")),
            "comments": page(self.comments, after.get("comments")),
        }


def page(nodes, after, size=PAGE):
    start = int(after or 0)
    shown = nodes[start : start + size]
    info = {"hasNextPage": start + size < len(nodes), "endCursor": str(start + len(shown)) if shown else None}
    return {"pageInfo": info, "nodes": shown}


class MockGitHub:
    """`requests` names each one: a GraphQL operation, or a method and a path. `refusal` answers them all, while set."""

    def __init__(self, folder, repo):
        self.folder, self.origin, self.home = Path(folder), Path(folder, "origin.git"), Path(folder, "home")
        self.home.mkdir(parents=True)
        git(self.folder, "clone", "--bare", repo, self.origin)
        self.pulls, self.issues, self.logs, self.requests = [], {}, {}, []
        self.token, self.remaining, self.reset, self.refusal = TOKEN, 5000, int(time.time()) + 1800, None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        self.log_in()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def install(self, folder):
        """Put `gh` in a folder. It runs with an emptied environment and a home of its own."""
        proxy = f"http://127.0.0.1:{self._server.server_port}"
        env = {"HOME": self.home, "HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "GH_TELEMETRY": 0}
        env |= {"GH_NO_UPDATE_NOTIFIER": 1, "GH_HOST": SERVER, "GH_REPO": f"{SERVER}/{REPOSITORY}"}
        env |= {"PATH": Path(need("git")).parent}
        words = [need("env"), "-i", *(f"{name}={value}" for name, value in env.items()), str(real_gh())]
        # Git knows the repository by its path, and `gh` by GH_REPO.
        without_path = f'for word; do shift; [ "$word" = "--repo={self.origin}" ] || set -- "$@" "$word"; done'
        (program := Path(folder, "gh")).write_text(f'#!/bin/sh\n{without_path}\nexec {shlex.join(words)} "$@"\n')
        program.chmod(0o755)

    def log_in(self):
        (config := self.home / ".config/gh").mkdir(parents=True, exist_ok=True)
        (config / "config.yml").write_text('version: "1"\n')
        account = {"user": VIEWER, "oauth_token": TOKEN, "users": {VIEWER: {"oauth_token": TOKEN}}}
        (config / "hosts.yml").write_text(json.dumps({SERVER: account}))

    def log_out(self):
        (self.home / ".config/gh/hosts.yml").unlink()

    def clone(self, branch):
        git(self.folder, "clone", "--branch", branch, self.origin, clone := self.folder / f"clone-{next(_ids)}")
        return clone

    def issue(self, title, *labels, body=""):
        number = self._next_number()
        self.issues[number] = {
            **{"number": number, "title": title, "body": body, "state": "OPEN", "url": f"{WEB}/issues/{number}"},
            "labels": {"nodes": [{"name": label} for label in labels]},
        }
        return self.issues[number]

    def open_pull(self, branch, title="", body=""):
        self.pulls.append(Pull(self, self._next_number(), branch, title, body))
        return self.pulls[-1]

    def _next_number(self):
        return len(self.pulls) + len(self.issues) + 1

    def answer(self, method, path, token, body):
        """A status, a body and headers."""
        if found := re.fullmatch(r"/blobs/(\d+)", path):
            return 200, self.logs[int(found[1])], {}
        operation = path == "/graphql" and re.search(r"\b(?:query|mutation) (\w+)", body["query"])[1]
        self.requests.append(operation or f"{method} {path}")
        if token != self.token:
            return 401, {"message": "Bad credentials"}, {}
        if self.refusal:
            return self.refusal
        is_spent, self.remaining = self.remaining == 0, max(self.remaining - 1, 0)
        limit = {"X-RateLimit-Limit": 5000, "X-RateLimit-Remaining": self.remaining, "X-RateLimit-Reset": self.reset}
        if is_spent:
            error = {"message": "API rate limit exceeded for user ID 1."}
            return (200, {"errors": [error | {"type": "RATE_LIMITED"}]}, limit) if operation else (403, error, limit)
        if operation:
            return 200, self._graphql(operation, body.get("variables") or {}), limit
        status, answer, headers = self._rest(method, path.removeprefix(f"/repos/{REPOSITORY}"), body)
        return status, answer, headers | limit

    def _graphql(self, operation, given):
        pulls = {pull.number: pull for pull in self.pulls}
        if operation == "PullRequestReport":
            data = {"repository": {"pullRequest": pulls[given["number"]].node(given)}}
        elif operation == "RepositoryInfo":
            owner, name = REPOSITORY.split("/")
            about = {"id": "R_1", "name": name, "owner": {"login": owner}, "url": WEB, "viewerPermission": "WRITE"}
            data = {"repository": about | {"defaultBranchRef": {"name": "main"}}}
        elif operation == "PullRequestForBranch":
            mine = [each for each in self.pulls if (each.branch, each.state) == (given["headRefName"], "OPEN")]
            data = {"repository": {"pullRequests": {"nodes": [each.node({}) for each in mine]}}}
        elif operation == "PullRequestByNumber":
            data = {"repository": {"pullRequest": pulls[given["pr_number"]].node({})}}
        elif operation == "PullRequestCreate":
            pull = self.open_pull(*(given["input"][name] for name in ("headRefName", "title", "body")))
            data = {"createPullRequest": {"pullRequest": {"id": f"PR_{pull.number}", "url": pull.url}}}
        elif operation == "PullRequestUpdate":
            pulls[int(given["input"]["pullRequestId"].removeprefix("PR_"))].body = given["input"]["body"]
            data = {"updatePullRequest": {"__typename": "UpdatePullRequestPayload"}}
        elif operation == "IssueList":
            newest_first = [each for each in reversed(self.issues.values()) if each["state"] in given["states"]]
            issues = page(newest_first, given.get("endCursor"), given["limit"]) | {"totalCount": len(newest_first)}
            data = {"repository": {"hasIssuesEnabled": True, "issues": issues}}
        elif operation == "PullRequestProjectItems":
            data = {"repository": {"pullRequest": {"projectItems": page([], None)}}}
        else:
            return {"errors": [{"message": f"The mock does not know {operation}."}]}
        return {"data": data}

    def _rest(self, method, path, body):
        if (found := re.fullmatch(r"/actions/jobs/(\d+)/logs", path)) and self.logs.get(int(found[1])):
            return 302, "", {"Location": f"http://logs.{SERVER}/blobs/{found[1]}"}
        if (found := re.fullmatch(r"/issues/(\d+)", path)) and (issue := self.issues.get(int(found[1]))):
            if method == "PATCH":
                issue["state"] = body["state"].upper()
            return 200, {"number": issue["number"], "state": issue["state"].lower()}, {}
        return 404, {"message": "Not Found"}, {}


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        body = json.loads(self._body() or "null")
        token = self.headers.get("Authorization", "").removeprefix("token ")
        status, answer, headers = self.server.github.answer(self.command, urlsplit(self.path).path, token, body)
        is_text = isinstance(answer, str)
        data = (answer if is_text else json.dumps(answer)).encode()
        self.send_response(status)
        kind = "text/plain" if is_text else "application/json; charset=utf-8"
        for name, value in (headers | {"Content-Type": kind, "Content-Length": len(data)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = serve

    def _body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
            body += chunk
        return body

    def log_message(self, *_):
        pass
