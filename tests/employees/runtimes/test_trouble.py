"""The wordings are the CLIs' own, from their issue trackers and from runs against the mock."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from employees.runtimes.base import Progress
from employees.runtimes.resets import reset_time
from employees.runtimes.trouble import fail, fail_from_exit, sort_trouble

NOW = datetime(2026, 4, 16, 15, 0, tzinfo=ZoneInfo("UTC")).timestamp()


def at(*parts, zone=None):
    return datetime(*parts, tzinfo=zone and ZoneInfo(zone)).timestamp()


QUOTAS = {
    "Claude AI usage limit reached|1776400000": 1776400000,
    "You've hit your limit · resets 1:30am (Asia/Dhaka)": at(2026, 4, 17, 1, 30, zone="Asia/Dhaka"),
    "You\u2019ve hit your session limit · resets 8pm (Europe/Berlin)": at(2026, 4, 16, 20, zone="Europe/Berlin"),
    "You've hit your weekly limit · resets Apr 20, 9am (Asia/Seoul)": at(2026, 4, 20, 9, zone="Asia/Seoul"),
    "You've hit your weekly limit · resets Jan 2 at 9am (UTC)": at(2027, 1, 2, 9, zone="UTC"),
    "Weekly limit reached · resets Thu 12:00am (UTC)": at(2026, 4, 23, zone="UTC"),
    "You've hit your limit · resets 3pm (UTC)": NOW,
    "You've hit your usage limit. Upgrade to Pro (https://openai.com/chatgpt/pricing) or try again in 5 days 22 hours"
    " 11\nminutes.": NOW + 5 * 86400 + 22 * 3600 + 11 * 60,
    "You've hit your usage limit. Upgrade to Plus, or try again at Jul 5th, 2026 8:19 PM.": at(2026, 7, 5, 20, 19),
    "You've hit your usage limit. Try again at 2026-04-17T03:00:00Z": at(2026, 4, 17, 3, zone="UTC"),
    "You've hit your usage limit. Try again at 10 de jul. de 2026, 11:52.": None,
    '{"error":{"type":"usage_limit_reached","message":"The usage limit has been reached","resets_at":1776917531}}': (
        1776917531
    ),
    "You have exhausted your capacity on this model. Your quota will reset after 8h44m7s.": NOW + 31447,
    "[API Error: You have exhausted your daily quota on this model.]": None,
    "Sorry, you've hit a rate limit that restricts the number of Copilot model requests you can make within a specific"
    " time period. Please try again in 15 hours 23 minutes.": NOW + 15 * 3600 + 23 * 60,
    "You've reached your weekly rate limit. Please wait for your limit to reset on April 20, 2026 at 2:00 AM or switch"
    " to auto model to continue.": at(2026, 4, 20, 2),
    "Credit balance is too low": None,
}


@pytest.mark.parametrize(("wording", "moment"), QUOTAS.items())
def test_a_quota_and_its_reset_time(wording, moment):
    assert sort_trouble(wording, 429) == "quota"
    assert reset_time(wording, NOW) == moment


@pytest.mark.parametrize(
    ("wording", "trouble"),
    [
        ("Not logged in · Please run /login", "login"),
        ("Invalid API key · Fix external API key", "login"),
        ("unexpected status 401 Unauthorized: Missing bearer", "login"),
        ("Error: Authentication required. Please run 'agent login' first.", "login"),
        ("This request would exceed your account's rate limit. Please try again later.", "transient"),
        ('API Error: 529 {"type":"error","error":{"type":"overloaded_error"}}', "transient"),
        ("exceeded retry limit, last status: 429 Too Many Requests", "transient"),
        ("stream disconnected before completion", "transient"),
        ("API Error: 500 something", "transient"),
        ("No conversation found with session ID: 1", "session"),
        ("Prompt is too long", "session"),
        ("This model's maximum context length is 128000 tokens.", "session"),
        ("You hit your spend cap set by the owner of your workspace.", "quota"),
        (
            "Failed to refresh OAuth token: another Claude Code process is refreshing it. Please log in again.",
            "transient",
        ),
        ("IneligibleTierError: This client is no longer supported for individuals.", "login"),
        ("There's an issue with the selected model (opus-9). It may not exist or you may not have access.", "model"),
        ("The 'gpt-5.4' model is not supported when using Codex with a ChatGPT account.", "model"),
        ('Error: Model "claude-sonnet-4" from --model flag is not available.', "model"),
        ("models/gemini-1 is not found for API version v1beta", "model"),
        ("You have reached your context limit", "session"),
        ("OSError: [Errno 122] Disk quota exceeded", "other"),
        ('File "login.py", line 401, in main', "other"),
    ],
)
def test_sorts(wording, trouble):
    assert sort_trouble(wording) == trouble


def test_the_error_is_the_sentence_inside_the_json():
    progress = Progress()

    fail(progress, r'[API Error: {"error":{"message":"{\n \"error\": {\"message\": \"Try later.\"}}","code":429}}]')

    assert progress.error == "Try later."


def test_an_exit_is_explained_without_warnings_and_stack_frames():
    progress = Progress()

    fail_from_exit(progress, 2, "WARNING: not logged in to npm\nError: no such flag\n    at main (cli.js:1)\n")

    assert (progress.trouble, progress.error) == ("other", "The program exited with status 2: Error: no such flag")


WORDS = st.sampled_from(
    [
        "resets",
        "again",
        "at",
        "in",
        "Feb 29",
        "Mon",
        "31/31/9999",
        "0000-00-00",
        "9999-12-31",
        "25:61",
        "13pm",
        "3pm",
        "(../x)",
        "(Asia)",
        "(UTC)",
        "+99:99",
        "999999999 weeks",
        "11:59pm",
        "Dec 31, 9999",
    ]
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(WORDS, max_size=4))
def test_any_wording_gives_a_time_that_a_date_can_hold_or_none(words):
    moment = reset_time(" ".join(["resets", *words]), NOW)

    assert moment is None or datetime.fromtimestamp(moment).year < 2028
