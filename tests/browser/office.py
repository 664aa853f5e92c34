"""A panel with something on every screen, and the way to each screen."""

from typing import NamedTuple

from tests.support.crew import FOLLOWING, Crew
from tests.support.programs import CHECKOUT
from tests.support.repos import commit, make_repo

CART = '''"""What a customer is about to buy."""


def total(lines):
    return sum(line.price * line.count for line in lines)
'''
DISCOUNT = (
    r"printf '\n\ndef discounted(lines, percent):\n    return total(lines) * (100 - percent) // 100\n' >> cart.py;"
    r"echo '# 할인' > 할인.md; printf 'I added `discounted()`.\n\n- It rounds **down**.\nTASK_DONE: It has a test.\n'"
)
REVIEWER = 'if told "Round prices"; then signal judging; await never; fi; echo "It holds up."; echo VERDICT: PASS'
PLANNER = r"printf '1. Add the `orders.note` column.\n2. Fill it in batches.\n\nTASK_DONE: Two steps.\n'"


class Screen(NamedTuple):
    path: str
    clicks: tuple = ()  # selectors, so that they hold in any language; or a selector and what to type there
    shows: str = "main"


BEFORE_ANY_WORK = {
    name: Screen(f"/{name}/") for name in ("needs-you", "usage", "staff/Backend", "teams/scratch", "login")
}


def furnish(panel):
    """Returns the screens by name."""
    repo = make_repo(panel.root / "shop")
    commit(repo, {"cart.py": CART})
    shop = Crew(panel, repo, "shop", check="test -s cart.py", approval=True, budget_tokens=50_000)
    shop.seat("Mina")
    shop.seat("서버")
    shop.seat("Critic", REVIEWER, "--role", "reviewer")

    done = shop.add(DISCOUNT, "--dod", "A discount never makes a total negative.", title="Take a discount off the cart")
    shop.settled(done)
    shop.team("tasks approve", done)
    shop.settled(done)
    approval = shop.add("sed -i s/customer/shopper/ cart.py", "--priority", 2, title="Call customers shoppers")
    question = shop.add("echo 'TASK_BLOCKED: Should **guests** get one too?'", title="주문 확인 메일을 보내기")
    failed = shop.add("echo 'No such table: orders' >&2; exit 3", title="Export last month's orders as CSV")
    shop.wait()
    shop.add("echo 5 > rounding.txt", title="Round prices to five cents in Switzerland")
    shop.heard("judging")
    running = shop.add("echo 'Reading the cart first.'; await never", "--agent", "Mina", title="Save carts for later")
    shop.until(running, status="in_progress")
    shop.add("true", "--agent", "Mina", title="Show the saved carts on the account page")
    shop.add("true", "--depends-on", running, title="Remind people of a saved cart")
    shop.add("true", "--backlog", title="Gift cards")
    shop.team("inbox send", "Mina", "Keep the old `total()` working.")

    talk, merged, discarded = _ways_out(panel)

    plans = Crew(panel, None, "계획", plan_gate=True)
    plans.seat("Planner", PLANNER)
    plan = plans.add(title="Add a note to orders")
    plans.settled(plan)
    Crew(panel, None, "empty")

    # What Claude Code once printed, for its tool call, tokens and cost.
    replay = panel.bin / "claude"
    replay.write_text(f"#!/bin/sh\nread -r prompt; cat {CHECKOUT}/tests/employees/runtimes/recorded/claude.txt\n")
    replay.chmod(0o755)
    spent = panel.json("dispatch", "--agent", "Backend", "--task", "List the files")
    replay.unlink()

    def task(number, tab="activity"):
        return f"/teams/shop/tasks/{number}/?tab={tab}"

    def dialog(path, *clicks):
        return Screen(path, clicks, "dialog[open]")

    team_pages = {
        f"{team}-{page or 'board'}": Screen(f"/teams/{team}/{page}{page and '/'}")
        for team in ("shop", "empty")
        for page in ("", "monitor", "inbox", "graph", "settings")
    }
    return team_pages | {
        **{name: Screen(f"/{name}/") for name in ("welcome", "new-team", "needs-you", "usage", "workers")},
        "runtimes": Screen("/runtimes/", shows=".runtime-line"),
        "employee": Screen("/staff/Mina/"),
        "employee-settings": Screen("/workers/", ("[data-toggle-sidebar]", ".person"), ".flyout form"),
        "task-running": Screen(task(running), shows=".entry"),
        "task-question": Screen(task(question)),
        "task-failed": Screen(task(failed)),
        "task-approval": Screen(task(approval)),
        "task-plan": Screen(f"/teams/계획/tasks/{plan}/"),
        "task-done": Screen(task(done), (".timeline-run > summary",), ".entry"),
        "conversation": Screen(f"/teams/out/tasks/{talk}/", (".pane-message > summary",), ".pane-message textarea"),
        "review": Screen(
            f"/teams/out/tasks/{talk}/?tab=changes",
            (".diff-row.added button", ("form.diff-comment textarea", "Name the unit.\n"), ".gathered summary"),
            ".unsent",
        ),
        "nothing-new": Screen(f"/teams/out/tasks/{talk}/?tab=changes&new", shows="#show-new"),
        "review-listed": Screen(f"/teams/out/tasks/{talk}/?tab=receipt", (".gathered summary",), ".gathered .unsent"),
        "merged": Screen(f"/teams/out/tasks/{merged}/?tab=receipt", shows="#receipt-whereabouts"),
        "discarded": Screen(f"/teams/out/tasks/{discarded}/?cancelled_shown=on"),
        "merge-waits": Screen("/teams/out/", shows=".shipment"),
        "merge": Screen("/teams/out/", ("#merge", ".merge-choice input"), ".forecast .notice"),
        "deliver-again": Screen(f"/teams/out/tasks/{talk}/", ("#deliver",), ".forecast button:enabled"),
        "changes": Screen(task(done, "changes"), (".diff-row.added button",), "form.diff-comment"),
        "receipt": Screen(task(done, "receipt"), shows=".receipt-gate"),
        "files": Screen(task(done, "files"), shows=".artifact"),
        "no-changes": Screen(task(running, "changes"), shows="#review .empty"),
        "transcript": Screen(f"/runs/{spent['runs'][0]}/", (".entry summary",), ".entry-arguments"),
        "prompt": dialog(task(running), "[hx-get$='/prompt/']"),
        "new-task": dialog("/teams/shop/", "[data-key=c]"),
        "deliver": dialog(task(done), "#deliver"),
        "add-member": dialog("/teams/shop/settings/", "[hx-get$='/members/']"),
        "admin": Screen("/admin/"),
        "admin-tasks": Screen("/admin/tasks_app/task/"),
        "admin-task": Screen(f"/admin/tasks_app/task/{failed}/change/"),
    }


def _ways_out(panel):
    """A task that was delivered and then corrected, one that is merged, one that is discarded, and a waiting merge."""
    repo = make_repo(panel.root / "out")
    commit(repo, {"cart.py": CART})
    out = Crew(panel, repo, "out", check="test -s cart.py")
    out.seat("Jun", FOLLOWING)
    merged = out.settled(out.add("echo MIT > LICENSE", title="Add a licence"))["id"]
    out.team("merge")
    discarded = out.settled(out.add("touch banner.html", title="Show a cookie banner"))["id"]
    out.team("tasks revert", discarded)
    needed = out.settled(out.add("echo 'VAT = 8' > tax.py", title="Keep the tax rate in one place"))["id"]
    talk = out.settled(out.add(DISCOUNT, "--depends-on", needed, title="Take a discount off the cart"))["id"]
    out.team("deliver", talk)
    out.reply(talk, "echo '# In cents.' >> cart.py; echo TASK_DONE: Take a discount off the cart, in cents")
    (repo / "cart.py").write_text("unsaved\n")
    out.refusal("merge")
    return talk, merged, discarded


def show(page, panel, screen):
    page.goto(panel.url + screen.path)
    for selector in screen.clicks:
        if isinstance(selector, tuple):
            page.locator(selector[0]).press_sequentially(selector[1])
        elif selector != "[data-toggle-sidebar]" or page.locator(".phone-bar").is_visible():
            page.locator(selector).first.click()
    page.locator(screen.shows).first.wait_for()
