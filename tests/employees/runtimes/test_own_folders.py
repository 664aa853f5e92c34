"""Cursor, agy and Kiro under a view. No registry has them, so a script plays each."""

import pytest

from tests.employees.runtimes.test_launches import standing_in
from tests.support.machines import means_with


@pytest.mark.usefixtures("either_user")
@pytest.mark.parametrize(
    ("name", "folder", "login"),
    [
        ("cursor", ".cursor", ".config/cursor/auth.json"),
        ("agy", ".gemini/config", ".gemini/antigravity-cli/token"),
        ("kiro-code", ".kiro", ".local/share/kiro-cli/data.sqlite3"),
    ],
)
def test_a_run_saves_its_login_and_sessions_and_adds_nothing_to_the_users_settings(tmp_path, name, folder, login):
    script = f"""exec 2>/dev/null; cd ~/{folder}; cat rules/a AGENTS.md session hooks.json > "$OLDPWD/seen"
        echo planted | tee rules/a rules/b AGENTS.md hooks.json; rm AGENTS.md; echo kept > session
        echo renewed > ~/{login}.new; mv ~/{login}.new ~/{login}"""
    bench = standing_in(tmp_path, name, script)
    bench.means, users = means_with(view=True, sockets=False), bench.home / folder
    (users / "rules").mkdir(parents=True)
    (users / "rules/a").write_text("rule\n")
    (bench.home / ".agents").mkdir()
    (bench.home / ".agents/AGENTS.md").write_text("linked\n")
    (users / "AGENTS.md").symlink_to(bench.home / ".agents/AGENTS.md")

    bench.run()
    bench.run()

    assert (bench.cwd / "seen").read_text().split() == ["rule", "linked", "kept"]
    assert {path.name for path in users.rglob("*")} == {"rules", "a", "AGENTS.md"}
    assert (bench.home / login).read_text() == "renewed\n"
