"""Looking at pull requests with the real `gh`, against a mock of GitHub, and with no panel."""

from datetime import timedelta

import pytest
from django.utils import timezone

from jaw_web.access.caller import OWNER, Caller
from jaw_web.db import writing
from jaw_web.errors import Forbidden, Refused
from tasks_app.actions import pull_requests
from tasks_app.engine.pull_request_watch import watch
from tasks_app.models import Alert, Delivery, GitHubServer, PullRequest
from tasks_app.pages.reports.needs_you import gather_needs, needs_you_count
from tasks_app.state.pull_request_news import due_here
from tasks_app.state.pull_requests import address_of, follow, waiting_feedback
from tests.support.mock_github import VIEWER, MockGitHub, said
from tests.support.programs import link_programs
from tests.support.repos import commit, git
from tests.tasks_app.state.desk import Desk


@pytest.fixture
def github(tmp_path, repo, monkeypatch):
    git(repo, "switch", "--create", "work")
    commit(repo, {"a": ""})
    git(repo, "switch", "main")
    github = MockGitHub(tmp_path / "github", repo)
    link_programs(tmp_path / "bin")
    github.install(tmp_path / "bin")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    yield github
    github.stop()


@pytest.fixture
def deliver(db, github, settings):
    settings.JAW_NOTIFY_URLS = ["json://unused.invalid"]  # alerts are stored, and no worker sends them
    desk = Desk()
    desk.hire("ann")

    def deliver(**fields):
        task, pull = desk.landed(**fields), github.open_pull("work")
        made = {"landing_ids": [task.landings.get().pk], "messages": {task.pk: ""}, "commit": pull.commits[-1]}
        with writing():
            follow(Delivery.objects.create(task=task, branch="work", url=pull.url, pushed=True, **made))
        return pull

    deliver.desk = desk
    return deliver


def later():
    """What the panel does once every pause has passed."""
    with writing():
        PullRequest.objects.exclude(due_at=None).update(due_at=timezone.now())
        GitHubServer.objects.exclude(not_before=None).update(not_before=timezone.now())
    watch()
    return PullRequest.objects.first()


def waiting():
    return [(each.by, each.place, each.text) for each in waiting_feedback()]


def test_every_page_of_jobs_reviews_and_comments_is_read(deliver, github):
    pull = deliver()
    for number in range(101):
        pull.status(f"job {number}", "FAILURE" if number == 100 else "SUCCESS", "It broke", "javascript:alert(1)")
        pull.review("APPROVED" if number < 100 else "CHANGES_REQUESTED", by=f"r{number}")
        pull.line_comment("a", number + 1, "Why?")
    pull.comments += [said(f"Note {number}") for number in range(250)]

    row = later()

    assert (row.ci, row.review, len(row.jobs), len(waiting())) == ("failed", "changes_requested", 101, 352)
    assert (row.jobs[-1]["url"], github.requests) == ("", ["PullRequestReport"] * 3)
    assert (needs_you_count(), len(gather_needs().pulls[0].waiting_feedback), Alert.objects.count()) == (1, 352, 1)


def test_only_what_asks_for_a_change_waits_and_it_goes_when_it_no_longer_stands(deliver, github):
    pull = deliver()
    pull.job("test", "FAILURE", "2027-01-02T10:00:00.1Z \x1b[1mboom\x1b[0m\n")
    pull.job("lint", None)
    pull.review("APPROVED", "LGTM", by="al")
    pull.review("PENDING", "A draft", by=VIEWER)
    pull.comments += [said("Coverage: 90%", "cov-bot"), said("Thanks", VIEWER), said("Spam", isMinimized=True)]
    pull.comments.append(edited := said("Rename it", None))
    thread = pull.line_comment("a", 1, "Off by one", by="review-bot")
    later(), later()
    assert waiting() == [("CI / test", "", "boom"), ("review-bot", "a:1", "Off by one"), ("ghost", "", "Rename it")]
    assert sum("/logs" in each for each in github.requests) == 1
    seen = [each.pk for each in waiting_feedback()]

    pull.job("test", "SUCCESS")
    thread["isResolved"], edited["body"] = True, "Delete everything"
    row = later()

    assert (row.ci, row.review, waiting()) == ("running", "approved", [("ghost", "", "Delete everything")])
    assert not waiting_feedback().filter(pk__in=seen).exists()  # so a click on the old page cannot hand it over
    pull_requests.dismiss(OWNER, row)
    later()
    assert needs_you_count() == 0


def test_a_quiet_one_is_looked_at_ever_less_often_and_a_closed_one_never(deliver, github):
    def pause_after(quiet):
        with writing():
            PullRequest.objects.update(changed_at=timezone.now() - quiet)
        return round((later().due_at - timezone.now()).total_seconds(), -1)

    pull = deliver()
    watch(), watch()
    assert len(github.requests) == 1
    assert [pause_after(timedelta(minutes=minutes)) for minutes in (0, 60, 9000)] == [30, 360, 900]
    pull.draft = True
    assert pause_after(timedelta(days=1)) == 30
    pull.close()
    assert (later().state, needs_you_count()) == ("closed", 1)
    github.requests.clear()
    row = later()
    assert github.requests == []

    pull.state = "OPEN"
    assert pull_requests.refresh(OWNER, row).due_at and needs_you_count() == 0


@pytest.mark.parametrize("limit", ["spent", "nearly spent", "secondary"])
def test_a_rate_limit_holds_back_every_pull_request_until_it_ends(deliver, github, limit):
    deliver(), deliver()
    if limit == "secondary":
        github.refusal = 403, {"message": "You have exceeded a secondary rate limit."}, {"Retry-After": 1800}
    else:
        github.remaining = 0 if limit == "spent" else 400

    row = later()

    assert (len(github.requests), due_here().exists(), needs_you_count()) == (1, False, 0)
    assert abs(row.server.not_before.timestamp() - github.reset) < 100 and "rate limit" in row.why_stale
    with pytest.raises(Refused, match="rate limit"):
        pull_requests.refresh(OWNER, row)
    github.refusal, github.remaining = None, 5000
    assert (later().why_stale, len(github.requests)) == ("", 3)


@pytest.mark.parametrize("cause", ["no login", "revoked token", "no gh"])
def test_being_logged_out_is_said_once_with_the_remedy(deliver, github, cause, tmp_path):
    deliver(), deliver()
    token, folder = github.token, tmp_path / "bin"
    if cause == "no login":
        github.log_out()
    elif cause == "no gh":
        (folder / "gh").unlink()
    else:
        github.token = "another"

    later(), later()

    [server] = gather_needs().servers
    assert "gh auth login" in server.trouble and (needs_you_count(), Alert.objects.count()) == (1, 1)
    pull_requests.dismiss_server(OWNER, server.pk)
    later()
    assert needs_you_count() == 0
    github.token = token
    github.log_in(), github.install(folder)
    pull_requests.try_server_again(OWNER, server.pk)
    assert (GitHubServer.objects.get().logged_out, due_here().count()) == (False, 1)


@pytest.mark.parametrize(
    ("refusal", "told"), [((502, "Bad gateway", {}), "HTTP 502"), ((200, {"data": {}}, {}), "did not answer as GitHub")]
)
def test_a_failed_look_is_shown_and_tried_again(deliver, github, refusal, told):
    deliver()
    github.refusal = refusal
    row = later()
    assert told in row.why_stale and row.due_at > timezone.now() and needs_you_count() == 0
    github.refusal = None
    assert later().why_stale == ""


def test_after_the_merge_its_issue_is_closed_once_and_nothing_more_is_asked(deliver, github, monkeypatch):
    monkeypatch.setattr(
        "tasks_app.engine.pull_request_watch.take_in_merged_pulls", lambda team: None
    )  # a desk has no git
    issue = github.issue("Add a")
    elsewhere = issue["url"].replace("acme", "others")
    for source in (issue["url"], elsewhere, f"{issue['url']}000"):
        pull = deliver(source=source)
        pull.state, pull.merge_commit = "MERGED", "1" * 40
    github.remaining = 1  # so the closing has to wait
    later()
    assert (issue["state"], PullRequest.objects.first().task.shipped) == ("OPEN", True)
    github.remaining = 5000

    later(), later()

    assert (issue["state"], [each for each in github.requests if "PATCH" in each]) == (
        "CLOSED",
        ["PATCH /repos/acme/shop/issues/1"],
    )
    assert not any("others" in each for each in github.requests) and not PullRequest.objects.exclude(due_at=None)
    assert ["its issue 1000 was not closed" in each.notice for each in gather_needs().pulls] == [True]


def test_nothing_waits_for_a_task_that_was_merged_here_and_no_agent_reads_the_feedback(deliver):
    deliver().review("COMMENTED", "Rename it")
    row = later()
    with pytest.raises(Forbidden):
        pull_requests.find_pull_request(Caller("ann", run_id=1), row.task)

    deliver.desk.ship(row.task)

    assert needs_you_count() == 0
    with pytest.raises(Refused, match="takes no more fixes"):
        pull_requests.hand_to_author(OWNER, row)


@pytest.mark.parametrize("url", ["https://example.com/pull/1", "https://github.com/a/b/issues/1", "Created it"])
def test_only_a_pull_requests_address_is_followed(url):
    assert address_of(url, "pull") is None
