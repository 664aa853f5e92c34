"""Tasks that recur."""

from ninja import Router
from pydantic import Field
from typing_extensions import TypedDict

from jaw_web.api import Body, Id, Request
from tasks_app.actions import schedules
from tasks_app.serializers.schedules import ScheduleJson, schedule_json, schedules_json
from tasks_app.serializers.tasks import TaskJson, task_json
from tasks_app.state.team_queries import get_team

router = Router(tags=["Schedules"])


class NewSchedule(Body):
    cron: str = Field(description="Five fields: minute, hour, day, month and weekday.")
    timezone: str = Field(description="An IANA name, such as Asia/Seoul.")
    task: str
    agent: str = Field("", description="A member or an employee. Leave it out for any free worker.")


class ScheduleChange(Body):
    cron: str | None = None
    timezone: str | None = None
    task: str | None = None
    agent: str | None = Field(None, description="Empty for any free worker.")
    paused: bool | None = None


class RemovedScheduleJson(TypedDict):
    removed: int


@router.get("/teams/{team}/schedules", response=list[ScheduleJson])
def list_schedules(request: Request, team: str) -> list[ScheduleJson]:
    found = get_team(request.auth, team)
    return schedules_json(found, schedules.list_schedules(request.auth, found))


@router.post("/teams/{team}/schedules", response=ScheduleJson)
def add_schedule(request: Request, team: str, body: NewSchedule) -> ScheduleJson:
    return schedule_json(schedules.add_schedule(request.auth, get_team(request.auth, team), **body.given()))


@router.get("/teams/{team}/schedules/{id}", response=ScheduleJson)
def show_schedule(request: Request, team: str, id: Id) -> ScheduleJson:
    return schedule_json(schedules.find_schedule(request.auth, get_team(request.auth, team), id))


@router.patch("/teams/{team}/schedules/{id}", response=ScheduleJson)
def edit_schedule(request: Request, team: str, id: Id, body: ScheduleChange) -> ScheduleJson:
    """Changes the fields that are given. `paused` pauses and resumes it."""
    return schedule_json(schedules.edit_schedule(request.auth, get_team(request.auth, team), id, **body.given()))


@router.post("/teams/{team}/schedules/{id}/run", response=TaskJson)
def run_schedule(request: Request, team: str, id: Id) -> TaskJson:
    """Starts its task now. Its next time stays as it is."""
    return task_json(schedules.run_schedule(request.auth, get_team(request.auth, team), id))


@router.delete("/teams/{team}/schedules/{id}", response=RemovedScheduleJson)
def remove_schedule(request: Request, team: str, id: Id) -> RemovedScheduleJson:
    """The tasks that it has started stay."""
    schedules.remove_schedule(request.auth, get_team(request.auth, team), id)
    return {"removed": id}
