import itertools

import pytest

from tests.jaw_web.cli.scripted import hire

_numbers = itertools.count(1)


@pytest.fixture(scope="module")
def panel(shared_panel):
    """The tests of a module share a panel, with the scripted employee Bot, and keep to teams of their own."""
    hire(shared_panel, "Bot")
    return shared_panel


@pytest.fixture
def team(panel):
    name = f"team-{next(_numbers)}"
    assert panel.api("POST", "/api/teams", {"name": name}).status_code == 200
    return name
