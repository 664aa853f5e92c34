from playwright.sync_api import expect


def test_ctrl_k_finds_a_task_in_another_team(panel, page):
    for team, title in (("bank", "<b>Überweisung</b> prüfen"), ("shop", "Überweisung erstatten")):
        panel.jaw("team", "init", team, "--no-repo")
        panel.jaw("team", "tasks", "create", team, title, "--desc", "로그인이 느리다")
    page.goto(f"{panel.url}/teams/shop/")

    page.keyboard.press("Control+k")
    page.keyboard.type("uberweisung")
    expect(page.get_by_role("option", name="Überweisung")).to_have_count(2)
    page.keyboard.press("ArrowDown")
    expect(page.locator(".found[aria-selected=true]")).to_contain_text("<b>Überweisung</b> prüfen")
    page.keyboard.press("Enter")
    page.wait_for_url("**/teams/bank/tasks/1/")

    page.get_by_role("button", name="Search").first.click()
    page.keyboard.insert_text("로그인을 erstatten")
    page.keyboard.press("Enter")
    page.wait_for_url("**/teams/shop/tasks/2/")
