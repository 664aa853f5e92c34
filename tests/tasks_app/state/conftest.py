import pytest

from tests.tasks_app.state.desk import Desk


@pytest.fixture
def desk(db):
    desk = Desk()
    desk.hire("ann")
    return desk
