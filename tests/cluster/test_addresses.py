import pytest

from jaw_web.cli.commands import dispatch
from tasks_app.workspaces.remote_urls import is_among
from tests.support.repos import git


@pytest.mark.parametrize(
    ("url", "same"),
    [
        ("git@example.com:Org/app.git", True),
        ("ssh://git@example.com:2222/org/app", True),
        ("https://name:secret@EXAMPLE.com/org/app.git/", True),
        ("https://example.com/org/app-2", False),
        ("https://example.org/org/app", False),
        ("/example.com/org/app", False),
    ],
)
def test_a_remote_is_known_however_it_is_written(url, same):
    assert is_among("https://example.com/org/app", [url]) is same


def test_the_command_tells_a_distant_panel_its_origin_without_the_password(repo, monkeypatch):
    git(repo, "remote", "set-url", "origin", "https://name:secret@example.com/org/app.git")
    monkeypatch.chdir(repo)
    assert dispatch._origin() == "https://example.com/org/app.git"
