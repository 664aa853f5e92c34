from ninja import Router

from jaw_web.api import Body, Id, Request
from tasks_app.actions.task_bulk import BulkResult, change_tasks
from tasks_app.state.team_queries import get_team

router = Router(tags=["Tasks"])


class Bulk(Body):
    action: str
    ids: list[Id] | None = None
    status: str | None = None
    agent: str | None = None


@router.post("/teams/{team}/bulk", response=BulkResult)
def change_many_tasks(request: Request, team: str, body: Bulk) -> BulkResult:
    """`action` is start, assign or cancel, for the tasks in `ids` or all with that `status`.

    `assign` takes an `agent`, which is empty for any free worker. A refused task does not hold up the others.
    """
    return change_tasks(request.auth, get_team(request.auth, team), **body.given())
