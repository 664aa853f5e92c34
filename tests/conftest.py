import pytest


@pytest.fixture(autouse=True)
def jaw_home(settings, tmp_path_factory, monkeypatch):
    """A data folder for each test, since ids repeat from one test to the next."""
    settings.JAW_HOME = tmp_path_factory.mktemp("jaw-home")
    monkeypatch.setenv("JAW_HOME", str(settings.JAW_HOME))
    return settings.JAW_HOME
