"""Pull requests as JSON."""

from typing_extensions import TypedDict

from jaw_web.api import timestamp
from tasks_app.models import PullRequest
from tasks_app.state.pull_requests import waiting_feedback


class PullRequestJson(TypedDict):
    url: str
    number: int
    task: int
    state: str
    ci: str | None
    review: str | None
    conflicts: bool
    merge_commit: str | None
    fixing: bool
    notice: str | None
    trouble: str | None
    looked_at: str | None


class JobJson(TypedDict):
    name: str
    state: str
    url: str


class FeedbackJson(TypedDict):
    id: int
    kind: str
    by: str
    text: str
    path: str
    line: int | None
    url: str


class PullRequestDetailJson(PullRequestJson):
    team: str
    tasks: list[int]
    jobs: list[JobJson]
    reviewers: dict[str, str]
    feedback: list[FeedbackJson]


def pull_request_json(pull: PullRequest) -> PullRequestJson:
    """It has no text from outside, so any agent may read it."""
    return {
        "url": pull.url,
        "number": pull.number,
        "task": pull.task_id,
        "state": pull.state,
        "ci": pull.ci or None,
        "review": pull.review or None,
        "conflicts": pull.conflicts,
        "merge_commit": pull.merge_commit or None,
        "fixing": bool(pull.fix_asked_by),
        "notice": pull.notice or None,
        "trouble": pull.why_stale or None,
        "looked_at": timestamp(pull.looked_at),
    }


def pull_request_detail_json(pull: PullRequest) -> PullRequestDetailJson:
    feedback = waiting_feedback().filter(pull_request=pull)
    return {
        **pull_request_json(pull),
        "team": pull.task.team.name,
        "tasks": sorted(pull.tasks.values_list("pk", flat=True)),
        "jobs": pull.jobs,
        "reviewers": pull.reviewers,
        "feedback": list(feedback.values("id", "kind", "by", "text", "path", "line", "url")),
    }
