"""Reading a pull request's state, CI and reviews from GitHub. It takes one request, unless a list has further pages."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from jaw_web.phrase import Phrase
from tasks_app.models import CiState, Feedback, FeedbackKind, PullRequest, PullState, ReviewState
from tasks_app.state.pull_request_news import Report
from tasks_app.workspaces.gh import Api, GhFailed, LoggedOut, RateLimited
from tasks_app.workspaces.job_logs import failure_in, plain

QUERY = Path(__file__).with_name("pull_request.graphql").read_text(encoding="utf-8")
MOST_PAGES = 20
MOST_LOGS = 10  # in one look: the jobs of a matrix tend to fail alike
TEXT_CHARACTERS = 8000
CODE_LINES = 6

Node = dict[str, Any]

# A check's conclusion, or a commit status's state. One that has neither yet is running.
JOB_STATES = {
    **dict.fromkeys(("SUCCESS", "NEUTRAL", "SKIPPED"), CiState.PASSED),
    **dict.fromkeys(("FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE"), CiState.FAILED),
    **dict.fromkeys(("CANCELLED", "STALE"), CiState.CANCELLED),
}


def read_report(api: Api, pull: PullRequest) -> Report:
    try:
        return _report(api, pull, *_read_pages(api, pull))
    except (KeyError, TypeError) as error:
        raise GhFailed(Phrase("%(server)s did not answer as GitHub does.", server=api.server)) from error


def _read_pages(api: Api, pull: PullRequest) -> tuple[Node, dict[str, list[Node]]]:
    """The four lists are paged together. One that has ended is asked for what follows its end, which is nothing."""
    owner, name = pull.repository.split("/")
    lists: dict[str, list[Node]] = {"jobs": [], "reviews": [], "threads": [], "comments": []}
    cursors: dict[str, str] = {}
    for _page in range(MOST_PAGES):
        node = api.graphql(QUERY, owner=owner, name=name, number=pull.number, **cursors)["repository"]["pullRequest"]
        rollup = next((each["commit"]["statusCheckRollup"] for each in node["head"]["nodes"]), None)
        found = (rollup and rollup["contexts"], node["reviews"], node["reviewThreads"], node["comments"])
        pages = {kind: page for kind, page in zip(lists, found, strict=True) if page and page["nodes"]}
        for kind, page in pages.items():
            lists[kind] += filter(None, page["nodes"])
            cursors[kind] = page["pageInfo"]["endCursor"]
        if node["state"] != "OPEN" or not any(page["pageInfo"]["hasNextPage"] for page in pages.values()):
            break
    return node, lists


def _report(api: Api, pull: PullRequest, node: Node, lists: dict[str, list[Node]]) -> Report:
    is_open, jobs, reviewers = node["state"] == "OPEN", _latest_runs(lists["jobs"]), _reviewers(lists["reviews"])
    state = PullState.DRAFT if is_open and node["isDraft"] else PullState(node["state"].lower())
    # GitHub gives no decision where the repository requires no review.
    decisions = [(node["reviewDecision"] or "").lower()] if node["reviewDecision"] else list(reviewers.values())
    columns = {
        "state": state,
        "head": node["headRefOid"],
        "merge_commit": (node["mergeCommit"] or {"oid": node["headRefOid"]})["oid"]
        if state == PullState.MERGED
        else "",
        "conflicts": pull.conflicts if node["mergeable"] == "UNKNOWN" else node["mergeable"] == "CONFLICTING",
        "ci": next((each for each in CiState if each in map(_state, jobs)), ""),
        "jobs": [{"name": _name(job), "state": _state(job).value, "url": _link(job)} for job in jobs],
        "review": next((each for each in ReviewState if each in decisions), ""),
        "reviewers": reviewers,
    }
    known = set(pull.feedback.values_list("key", flat=True))
    feedback = [*_failures(api, pull, jobs, known), *_remarks(lists)] if is_open else []
    return Report(columns, [each["commit"]["oid"] for each in node["commits"]["nodes"]], feedback)


def _latest_runs(jobs: list[Node]) -> list[Node]:
    """A job that was run again on the same commit is listed once for each run."""
    oldest_first = sorted(jobs, key=lambda job: job.get("databaseId") or 0)
    return list({(_name(job), _workflow_run(job).get("event")): job for job in oldest_first}.values())


def _workflow_run(job: Node) -> Node:
    return (job.get("checkSuite") or {}).get("workflowRun") or {}


def _name(job: Node) -> str:
    workflow = _workflow_run(job).get("workflow", {}).get("name")
    return _one_line(" / ".join(filter(None, (workflow, job.get("name") or job["context"]))))


def _state(job: Node) -> CiState:
    return JOB_STATES.get(job.get("conclusion") or job.get("state") or "", CiState.RUNNING)


def _link(node: Node) -> str:
    """Any service may set a job's, and pages show it as a link."""
    url = node.get("url") or node.get("detailsUrl") or node.get("targetUrl") or ""
    return url if re.fullmatch(r"https?://[!-~]+", url) else ""


def _failures(api: Api, pull: PullRequest, jobs: list[Node], known: Collection[str]) -> Iterator[Feedback]:
    """A log is fetched once. Only GitHub's own Actions keep theirs there, so other services give their summary."""
    logs = 0
    for job in (each for each in jobs if _state(each) == CiState.FAILED):
        text = _text("\n\n".join(filter(None, map(job.get, ("title", "summary", "description")))))
        app = (job.get("checkSuite") or {}).get("app") or {}
        if job["id"] not in known and app.get("slug") == "github-actions" and (logs := logs + 1) <= MOST_LOGS:
            text = _log(api, f"repos/{pull.repository}/actions/jobs/{int(job['databaseId'])}/logs") or text
        yield Feedback(key=job["id"], kind=FeedbackKind.JOB, by=_name(job), text=text, url=_link(job))


def _log(api: Api, path: str) -> str:
    try:
        return failure_in(api.log(path))
    except (LoggedOut, RateLimited):
        raise
    except GhFailed:  # it has expired, or is too large to fetch. The failure itself must still be told
        return ""


def _reviewers(reviews: list[Node]) -> dict[str, str]:
    """Each one's last opinion. A review that only comments leaves it as it was."""
    last = {_login(each): each["state"].lower() for each in reviews if each["state"] not in ("COMMENTED", "PENDING")}
    return {login: state for login, state in last.items() if state in ReviewState.values}


def _remarks(lists: dict[str, list[Node]]) -> Iterator[Feedback]:
    """Left out are approvals, resolved threads, the reports that bots post, and the user's own answers."""
    reviewers = _reviewers(lists["reviews"])
    for review in filter(_is_shown, lists["reviews"]):
        objects = review["state"] == "CHANGES_REQUESTED" and reviewers.get(_login(review)) != ReviewState.APPROVED
        if objects or (review["state"] == "COMMENTED" and not _is_by_a_bot(review)):
            yield _said(review, FeedbackKind.REVIEW)
    for thread in (each for each in lists["threads"] if not each["isResolved"]):
        for comment in filter(_is_shown, thread["comments"]["nodes"]):
            if comment["state"] != "PENDING" and not (comment["viewerDidAuthor"] and comment["replyTo"]):
                code = _text("\n".join(comment["diffHunk"].splitlines()[1:][-CODE_LINES:]))
                yield _said(
                    comment, FeedbackKind.COMMENT, path=_one_line(thread["path"]), line=thread["line"], code=code
                )
    for comment in filter(_is_shown, lists["comments"]):
        if not (comment["viewerDidAuthor"] or _is_by_a_bot(comment)):
            yield _said(comment, FeedbackKind.COMMENT)


def _is_shown(node: Node | None) -> bool:
    return bool(node and node["body"].strip() and not node.get("isMinimized"))


def _is_by_a_bot(node: Node) -> bool:
    return bool(node["author"] and node["author"]["__typename"] == "Bot")


def _login(node: Node) -> str:
    return _one_line(node["author"]["login"]) if node["author"] else "ghost"  # as GitHub calls a deleted account


def _said(node: Node, kind: FeedbackKind, **place: object) -> Feedback:
    return Feedback(key=node["id"], kind=kind, by=_login(node), text=_text(node["body"]), url=_link(node), **place)


def _text(text: str) -> str:
    text = plain(text).strip("\n")
    return text if len(text) <= TEXT_CHARACTERS else f"{text[:TEXT_CHARACTERS]}…"


def _one_line(text: str) -> str:
    return " ".join(plain(text).splitlines())[:1000]
