"""A run cannot act as the user. Every credential here is a dummy in a fresh HOME."""

import pytest

from employees.keeper.control import confinement_in_force

STORES = (
    *(".netrc", ".git-credentials", ".config/gh/hosts.yml", ".docker/config.json", ".kube/config"),
    *(".config/gcloud/credentials.db", ".azure/msal_token_cache.json", ".pypirc", ".cargo/credentials.toml"),
    *(".claude/.credentials.json", ".claude.json", ".codex/auth.json", ".gemini/oauth_creds.json"),
    *(".local/share/opencode/auth.json", ".copilot/config.json", ".grok/auth.json", ".npmrc"),
)
ORDINARY = (".config/pip/pip.conf", ".cargo/env", ".claude/skills/one/SKILL.md")
LOOK = (
    f'cd; grep -ls hunter2 {" ".join(STORES + ORDINARY)}; cat "${{NPM_CONFIG_USERCONFIG:-/dev/null}}"; '
    "echo url=https://example.com | git credential fill 2>/dev/null | grep password; true"
)


@pytest.fixture
def seen(panel, make_crew):
    if not confinement_in_force():
        pytest.skip("this system offers no confinement")
    for name in (*STORES, *ORDINARY):
        (panel.user_home / name).parent.mkdir(parents=True, exist_ok=True)
        (panel.user_home / name).write_text("_authToken=hunter2\nfund=false\n")
    with (panel.user_home / ".gitconfig").open("a") as config:
        config.write('[credential "https://example.com"]\nhelper = "!echo username=me; echo password=keyring; :"\n')

    def seen(*readable):
        crew = make_crew()
        if readable:
            crew.team("edit", *(f"--readable={panel.user_home / name}" for name in readable))
        crew.seat("ann")
        return set(crew.settled(crew.add(LOOK))["result"].split())

    return seen


def test_credentials_are_hidden_and_the_settings_beside_them_are_not(seen):
    assert seen() == {*ORDINARY, "fund=false"}


def test_naming_a_store_opens_that_one(seen):
    opened = {".git-credentials", ".npmrc", ".kube/config", ".codex/auth.json"}
    assert seen(".git-credentials", ".npmrc", ".kube", ".codex") == {*ORDINARY, *opened, "password=keyring"}
