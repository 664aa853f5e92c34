import shutil
import signal

import pytest
from django.db import connection

from jaw_web.db import writing
from tests.support.browsers import browser, open_page, page  # noqa: F401
from tests.support.panel import Panel, migrated_database
from tests.support.repos import make_repo

PANELS = pytest.StashKey[list]()
# These go first, so that no worker is left alone with one of them at the end.
LONG_TESTS = (
    "tests/upgrade/",
    "tests/installation/",
    "tests/test_chaos.py",
    "tests/tasks_app/engine/test_scheduling.py",
    "tests/tasks_app/engine/test_worktrees.py",
)
# Each needs much more than a panel: a browser, a cluster, an installation or a real agent CLI.
WHOLE_PRODUCT_TESTS = (
    "tests/browser/",
    "tests/cluster/",
    "tests/installation/",
    "tests/real_clis/",
    "tests/test_chaos.py",
    "tests/upgrade/",
)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests of the whole product, unless named")
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


def pytest_configure():
    # A shell starts a background job deaf to Ctrl-C, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick") and config.args_source != config.ArgsSource.ARGS:
        config.hook.pytest_deselected(items=[item for item in items if _is_of_the_whole_product(item)])
        items[:] = [item for item in items if not _is_of_the_whole_product(item)]
    items.sort(key=lambda item: not item.nodeid.startswith(LONG_TESTS))


def _is_of_the_whole_product(item):
    return item.nodeid.startswith(WHOLE_PRODUCT_TESTS) or "real_cli" in item.fixturenames


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    _fail_if_skipped(report, item.config)
    if report.failed:
        shared = [value for value in getattr(item, "funcargs", {}).values() if isinstance(value, Panel)]
        for panel in dict.fromkeys(item.stash.get(PANELS, []) + shared):
            report.sections.append((f"Log of the panel in {panel.root}", panel.log[-8000:]))
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    _fail_if_skipped(report, collector.config)
    return report


def _fail_if_skipped(report, config):
    if report.skipped and config.getoption("--no-skips") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped in a full run. {report.longrepr[2]}"


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_modify_db_settings):
    """On SQLite, start from the panels' migrated database, since migrating takes seconds."""
    if connection.vendor == "sqlite":
        shutil.copy(migrated_database(), connection.settings_dict["TEST"]["NAME"])
    return connection.vendor == "sqlite"


@pytest.fixture(autouse=True)
def jaw_home(settings, tmp_path_factory, monkeypatch):
    """A data folder for each in-process test, since ids repeat from one test to the next."""
    settings.JAW_HOME = tmp_path_factory.mktemp("jaw-home").resolve()
    monkeypatch.setenv("JAW_HOME", str(settings.JAW_HOME))
    return settings.JAW_HOME


@pytest.fixture
def make_panel(request, tmp_path_factory):
    """Starts panels, with the options of `Panel`, and stops them after the test."""
    panels = request.node.stash.setdefault(PANELS, [])

    def make_panel(*, start=True, forked=True, **options):
        panels.append(panel := Panel(tmp_path_factory.mktemp("panel"), forked=forked, **options))
        return panel.start() if start else panel

    yield make_panel
    for panel in panels:
        panel.stop()


@pytest.fixture
def panel(make_panel):
    return make_panel()


@pytest.fixture(scope="module")
def shared_panel(tmp_path_factory):
    """One panel for a whole module, for tests that do not disturb each other."""
    panel = Panel(tmp_path_factory.mktemp("panel"), forked=True)
    try:
        yield panel.start()
    finally:
        panel.stop()


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "project")


@pytest.fixture
def writable_db(db):
    """For a test that arranges rows directly, which is refused outside `writing()`."""
    with writing():
        yield
