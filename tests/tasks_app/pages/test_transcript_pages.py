import itertools
import random
import re

import pytest
from django.urls import reverse

from employees.models import Run, RunEvent
from employees.runs import transcript
from jaw_web.templatetags.ui import compact, safe_markdown, usd


@pytest.fixture
def run(writable_db):
    return Run.objects.create(agent="Ann", runtime="claude", keeper_pid=1, keeper_started=0)


def store(run, events):
    start = run.event_count + 1
    RunEvent.objects.bulk_create(RunEvent(run=run, number=number, **each) for number, each in enumerate(events, start))
    run.event_count += len(events)
    run.save()


def conversation(seed):
    """Messages in up to 1,300 pieces, and tool calls whose results come late."""
    dice, events, unanswered = random.Random(seed), [], []
    while len(events) < 600:
        if dice.random() < 0.2:
            pieces = dice.choices([1, 3, 30, 120, 1300], [20, 20, 8, 4, 1])[0]
            events += [{"kind": "text", "continues": bool(piece)} for piece in range(pieces)]
        elif unanswered and dice.random() < 0.5:
            events.append({"kind": "tool_result", "call_id": unanswered.pop(dice.randrange(len(unanswered)))})
        else:
            unanswered.append(f"call {len(events)}")
            events.append({"kind": "tool_call", "call_id": unanswered[-1]})
    return events


def numbers_on(page):
    return [event.number for entry in page.entries for event in (*entry.events, entry.result) if event]


def one_by_one(run):
    return [transcript.read_pages(run, number, number)[0] for number in range(transcript.last_page(run) + 1)]


@pytest.mark.parametrize("seed", range(5))
def test_each_event_is_on_one_page_and_a_settled_page_never_changes(run, seed):
    events, settled = conversation(seed), {}
    for start, stop in itertools.pairwise([0, *range(20, 110), 333, len(events)]):
        store(run, events[start:stop])
        pages = one_by_one(run)
        assert sorted(number for page in pages for number in numbers_on(page)) == [*range(1, run.event_count + 1)]
        assert all(numbers_on(pages[number]) == shown for number, shown in settled.items())
        settled = {page.number: numbers_on(page) for page in pages if page.settled}
    assert settled


def test_pages_past_the_end_are_empty(admin_client, run):
    store(run, [{"kind": "text", "text": "Hello"}])

    answer = admin_client.get(f"/runs/{run.pk}/pages/?first=9")

    assert (answer.status_code, "Hello" in answer.text) == (200, False)


def test_a_message_in_pieces_is_one_piece_of_markdown_across_pages(admin_client, run):
    pieces = ["```\n", *["x"] * 200, "\n```"]
    store(run, [{"kind": "text", "text": text, "continues": bool(index)} for index, text in enumerate(pieces)])

    assert f"<code>{'x' * 200}\n</code>" in admin_client.get(f"/runs/{run.pk}/pages/?first=0&last=0").text


def test_a_long_tool_result_is_cut_and_can_be_read_whole(admin_client, run):
    output = "<b>" * 5000
    store(run, [{"kind": "tool_call", "call_id": "a"}, {"kind": "tool_result", "call_id": "a", "text": output}])

    assert admin_client.get(f"/runs/{run.pk}/pages/").text.count("&lt;b&gt;") == 1000
    whole = admin_client.get(f"/runs/{run.pk}/events/2/")
    assert (whole.text, whole["Content-Type"]) == (output, "text/plain; charset=utf-8")


@pytest.mark.parametrize(
    ("access", "confinement", "badges"),
    [
        ("workspace", "landlock+mounts", []),
        ("workspace", "landlock", ["Partly confined"]),
        ("workspace", "", ["Unconfined"]),
        ("full", "", ["Full access"]),
    ],
)
def test_a_run_that_was_not_confined_is_badged(admin_client, run, access, confinement, badges):
    Run.objects.filter(pk=run.pk).update(access=access, confinement=confinement)

    html = admin_client.get(f"/runs/{run.pk}/").text

    assert [badge for badge in ("Unconfined", "Full access", "Partly confined") if badge in html] == badges


def test_a_tool_calls_input_is_shown_by_name(admin_client, run):
    store(run, [{"kind": "tool_call", "detail": r'{"script": "one\n<two>", "quiet": true}'}])

    html = admin_client.get(f"/runs/{run.pk}/pages/").text

    assert re.findall(r"<dt>(.*?)</dt><dd.*?>(.*?)</dd>", html, re.DOTALL) == [
        ("script", "one\n&lt;two&gt;"),
        ("quiet", "true"),
    ]


def test_markdown_loads_no_image_and_links_to_nothing_in_the_panel():
    html = safe_markdown("![chart](https://example.com/a.png) [out](/logout/) <i>x</i>")

    assert "<img" not in html
    assert 'href="https://example.com/a.png"' in html
    assert "/logout/" not in html
    assert "&lt;i&gt;" in html


def test_numbers():
    assert [compact(n) for n in (0, 999, 1000, 1250_000, 999_999, 10**10)] == ["0", "999", "1k", "1.2M", "1M", "10B"]
    assert [usd(n) for n in (None, 0, 0.001, 1234.5)] == ["unknown", "$0.00", "<$0.01", "$1,234.50"]


@pytest.mark.parametrize("tool", ["mcp__jaw__send_message", "jaw.send_message", "mcp_jaw_send_message"])
def test_the_panels_own_tools_and_markers_read_as_words(run, admin_client, tool):
    call = {"kind": "tool_call", "tool": tool, "text": tool, "detail": '{"to": "user", "body": "Nearly there."}'}
    store(run, [call, {"kind": "text", "text": "- A point\n**TASK_DONE:** It works"}])
    words = " ".join(re.sub("<[^>]+>", " ", admin_client.get(f"/runs/{run.pk}/pages/").text).split())
    assert words.startswith("Send message user · Nearly there.")
    assert words.endswith("A point Handed in It works")


def test_a_flood_is_shown_in_excerpts_that_link_to_the_whole(run, admin_client):
    store(run, [{"kind": "text", "text": f"{piece} " * 8000, "continues": bool(piece % 5)} for piece in range(50)])
    page = admin_client.get(f"/runs/{run.pk}/pages/").text
    assert len(page) < 20_000
    first_link = re.search('href="([^"]+)"', page)[1]
    assert admin_client.get(first_link).text == "".join(f"{piece} " * 8000 for piece in range(5))


@pytest.mark.parametrize(("is_agent", "shown"), [(True, "<strong>init</strong>.py"), (False, "tests/__init__.py")])
def test_only_an_agents_words_are_markdown_and_a_checks_output_is_shown_as_printed(admin_client, run, is_agent, shown):
    run.is_agent = is_agent
    store(run, [{"kind": "text", "text": "tests/__init__.py"}])
    assert shown in admin_client.get(reverse("run-pages", args=[run.pk])).text
