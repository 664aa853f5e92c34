import pytest

from tests.real_clis.models import Models


@pytest.fixture
def models():
    with Models() as server:
        yield server


@pytest.fixture
def panel_with(make_panel, models):
    """Starts a panel that has only the named CLIs."""

    def start(*clis, logged_in=True, **options):
        # Whatever else a CLI would fetch goes to the mock too, which refuses it.
        env = {"HTTPS_PROXY": models.url, "NO_PROXY": "127.0.0.1"}
        return make_panel(agent_clis=clis, mock_url=models.url if logged_in else None, env=env, **options)

    return start
