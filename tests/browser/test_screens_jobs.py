"""Three jobs that a new user does in the browser alone."""

from playwright.sync_api import expect

from tests.support.board_page import Stage, card, forgive
from tests.support.repos import commit, git

ASKING_AUTHOR = """
case "$prompt" in
  *"greeting.py:2"*"Shout it"*) printf 'def greet():\\n    return "BONJOUR"\\n' > greeting.py; echo 'TASK_DONE: Loud';;
  *"In French"*) printf 'def greet():\\n    return "bonjour"\\n' > greeting.py; echo 'TASK_DONE: Added it';;
  *) echo 'TASK_BLOCKED: In which language?';;
esac
"""


def need(page, text):
    return page.locator(".need", has_text=text)


def open_needs(page):
    page.get_by_role("link", name="Needs you").first.click()
    page.wait_for_selector("body[data-online] #needs")


def test_from_the_first_visit_to_a_merged_change(page, repo, tmp_path):
    before = commit(repo, {"go.mod": "module example\n"})
    agent = tmp_path / "agent.sh"
    agent.write_text(
        'if [ "$JAW_PURPOSE" = v1 ]; then echo "VERDICT: PASS"; else echo hello > hello.txt; echo "TASK_DONE: ok"; fi'
    )
    expect(page.get_by_text("npm install -g @openai/codex")).to_be_visible()
    page.get_by_role("link", name="Start a team").click()

    page.get_by_label("Folder").fill(str(tmp_path / "mistyped"))
    page.get_by_role("button", name="Start the team").click()
    expect(page.get_by_role("alert")).to_contain_text("no git repository")
    forgive(page, "400")
    page.get_by_label("Folder").fill(str(repo))
    expect(page.get_by_text("on the branch main")).to_be_visible()
    page.get_by_role("button", name="Use go test").click()
    expect(page.get_by_label("Check command")).to_have_value("go test ./...")
    page.get_by_label("Check command").fill("test -s hello.txt")
    page.get_by_role("radio", name="leader-worker-reviewer").check()
    page.get_by_label("Work is done by").select_option("command")
    page.get_by_label("Program").fill(f"sh {agent}")
    page.get_by_label("First goal").fill("Say hello")
    page.get_by_role("button", name="Start the team").click()

    expect(card(page, 1, "done")).to_contain_text("V1")
    assert git(repo, "rev-parse", "main") == before
    page.get_by_role("button", name="Merge 1").click()
    page.get_by_role("dialog").get_by_role("button", name="Merge 1 task").click()
    expect(page.locator(".toast")).to_contain_text("Merged 1 task into main")
    assert (repo / "hello.txt").exists()
    assert git(repo, "show", "main:hello.txt") == "hello"


def test_answer_comment_see_the_fix_and_approve(shared_panel, open_page, repo, tmp_path):
    stage = Stage(shared_panel, tmp_path, "--repo", repo, "--check", "true", "--approval")
    task = stage.dispatch(stage.hire(ASKING_AUTHOR), "Add a greeting")
    page = stage.open(open_page, permissions=["clipboard-read", "clipboard-write"])
    open_needs(page)
    need(page, "In which language?").get_by_label("Your answer").fill("In French")
    page.keyboard.press("Enter")

    need(page, "Add a greeting").get_by_role("link", name="Review the changes").click()
    page.get_by_role("button", name="Comment on line 2").click()
    page.get_by_label("Comment on this line").fill("Shout it")
    page.get_by_role("button", name="Send now").click()
    expect(page.locator("article.diff-comment")).to_contain_text("Shout it")
    stage.tasks("wait", task, check=False)
    page.get_by_role("link", name="Review what is new").click()
    expect(page.locator(".diff-row:has-text('BONJOUR') + .diff-comment")).to_contain_text("Shout it")
    expect(page.locator(".diff-comment")).to_contain_text("Outdated")

    page.get_by_role("button", name="Approve").click()
    expect(card(page, task, "done")).to_be_attached()
    page.get_by_role("link", name="Receipt").click()
    expect(page.locator(".receipt-verdict")).to_contain_text("Checked")
    expect(page.locator(".receipt-commit").first).to_contain_text("Approval")
    expect(page.locator(".receipt-commit").last).to_contain_text("An earlier commit")
    page.get_by_role("button", name="Copy as Markdown").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").strip() == stage.tasks("get", task)["receipt"].strip()


def test_find_out_why_a_card_is_stuck_and_get_it_moving(shared_panel, open_page, tmp_path):
    stage = Stage(shared_panel, tmp_path, "--no-repo", "--setup", "echo No such package >&2; false")
    employee = stage.hire("echo done > done.txt")
    task = stage.add("Stuck twice")
    page = stage.open(open_page)
    expect(card(page, task)).to_contain_text("No member can take it")

    open_needs(page)
    need(page, "no worker on duty").get_by_role("button", name="Add a worker").click()
    page.get_by_label("Based on").select_option(employee)
    page.get_by_role("button", name="Add member").click()

    need(page, "No such package").get_by_role("link", name="Team settings").click()
    page.get_by_label("Set-up command").fill("true")
    page.get_by_role("button", name="Save settings").click()
    expect(page.get_by_text("Settings saved")).to_be_visible()

    open_needs(page)
    need(page, "Stuck twice").get_by_role("button", name="Retry").click()
    expect(need(page, stage.name)).to_have_count(0)
    assert stage.tasks("wait", task)[0]["status"] == "done"


def test_a_task_whose_employee_left_is_reassigned(shared_panel, open_page, tmp_path):
    stage = Stage(shared_panel, tmp_path)
    leaver, stayer = stage.hire("true"), stage.hire("true")
    shared_panel.jaw("team", "spawn", stage.name, stayer)
    shared_panel.jaw("team", "pause", stage.name)
    task = stage.dispatch(leaver, "Left behind")
    page = stage.open(open_page)
    open_needs(page)
    shared_panel.jaw("employee", "remove", leaver)
    shared_panel.jaw("team", "resume", stage.name)

    need(page, f"{leaver} has left the roster").get_by_role("button", name=f"Reassign #{task}").click()
    page.get_by_label("Member", exact=True).select_option(stayer)
    page.get_by_role("button", name="Save").click()
    expect(need(page, stage.name)).to_have_count(0)
    assert stage.tasks("wait", task)[0]["status"] == "done"
