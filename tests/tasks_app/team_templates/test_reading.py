import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaw_web.errors import Refused, TooLarge
from tasks_app.team_templates import document, get_template, list_templates
from tasks_app.team_templates.catalog import define, templates_folder

WORKER = "agents:\n  - id: w\n    role: worker\n"


def save(content, name="mine.yaml"):
    templates_folder().mkdir(exist_ok=True)
    (templates_folder() / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def test_the_built_in_templates_are_sound():
    assert {template.name: template.problem for template in list_templates()} == dict.fromkeys(
        ["hedge-fund", "leader-worker", "leader-worker-reviewer", "parallel-workers", "three-tier"], ""
    )


def test_the_users_template_replaces_a_built_in_one_and_a_broken_one_is_listed():
    save(f"description: Mine\n{WORKER}", "Leader-Worker.YML")
    save("agents: []", "broken.yaml")
    assert get_template("leader-worker").description == "Mine"
    assert list_templates()[0].problem.startswith("broken.yaml: agents:")


def test_a_file_from_windows_reads_like_a_clean_one():
    save("\ufeffVersion: 1.10\nAgents:\n\n- ID: no\n  Role: Worker\n  Auto-Spawn: No\n  task:\n".replace("\n", "\r\n"))
    template = get_template("mine")
    agent = template.agents[0]
    assert (template.version, agent.id, agent.role, agent.auto_spawn, agent.task) == ("1.10", "no", "worker", False, "")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "one YAML mapping"),
        (f"{WORKER}---\n{WORKER}", "one YAML mapping"),
        ("name: x", "agents: This field is required"),
        ("agents: [w]", r"agents\[0\]: This should be a set of fields"),
        (f"{WORKER}    runtme: codex", r"agents\[0\].runtme: .* Did you mean runtime"),
        (f"{WORKER}    role: leader", "Line 4: `role` is given twice"),
        (f"{WORKER}    task: {{{{goal}}}}", "Line 4: .* needs quotes"),
        (f"{WORKER}\tmodel: x", "Line 4: this is not valid YAML"),
        (f"{WORKER}    task: !!binary aGk=", "Line 4: .* no YAML tags"),
        (WORKER.replace("worker", "verifier"), r"agents\[0\].role: .*'reviewer'"),
        (f"default_budget: -5\n{WORKER}", "default_budget: "),
        (f"team: {{check: 'echo {{{{goal}}}}'}}\n{WORKER}", "check: text is never pasted"),
        (f"team: {{setup: '{{{{goal}}}}'}}\n{WORKER}", "setup: text is never pasted"),
        ("description: 한글".encode("cp949"), "not UTF-8"),
    ],
)
def test_a_mistake_is_named(content, message):
    save(content)
    with pytest.raises(Refused, match=f"mine.yaml.*{message}"):
        get_template("mine")


@pytest.mark.parametrize(
    "content",
    [
        "#" * 300_000,
        "a: &a x\nb: [" + "*a, " * 101 + "]",
        "a0: &a0 {x: y}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40)),
        "a: &a [*a]",
        "a: " + "[" * 600,
    ],
    ids=["size", "aliases", "doubling", "itself", "depth"],
)
def test_limits(content):
    save(content)
    with pytest.raises(TooLarge):
        get_template("mine")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(["{{agent_id}}", "\n", "role: leader", '"', "'", "*a", "\\1", "#", "한", "{{"])))
def test_a_goal_is_only_ever_text(pieces):
    goal = "".join(pieces)
    agent = define(document.parse(f"{WORKER}    task: <{{{{goal}}}}> \\{{{{goal}}}}"), {"goal": goal}).agents[0]
    assert (agent.role, agent.task) == ("worker", f"<{goal}> {{{{goal}}}}")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"[]{},-?~\n ", ": ", "&a ", "*a", "<<", "agents", "tasks", "id", "=", WORKER])))
def test_any_text_is_read_or_refused(pieces):
    with contextlib.suppress(Refused):
        assert define(document.parse("".join(pieces)), {}).agents
