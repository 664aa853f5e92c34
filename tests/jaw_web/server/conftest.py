from functools import partial

import pytest


@pytest.fixture
def make_panel(make_panel):
    """These tests are about starting and stopping, so their panels start as a user's does."""
    return partial(make_panel, forked=False)
