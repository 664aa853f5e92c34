import pytest

from tests.support.crew import Crew


@pytest.fixture
def make_crew(panel, repo):
    return lambda **settings: Crew(panel, repo, **settings)


@pytest.fixture
def crew(make_crew):
    return make_crew()
