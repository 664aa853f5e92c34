"""Searching every team."""

from django.http import HttpResponse
from ninja import Router

from jaw_web.api import Request, json_response
from tasks_app.actions.search import RESULTS, search
from tasks_app.serializers.search import HitJson, hits_json
from tasks_app.state.team_queries import get_team

router = Router(tags=["Search"])


@router.get("/search", response=list[HitJson])
def search_tasks(request: Request, q: str, team: str | None = None, limit: int = RESULTS) -> HttpResponse:
    """The tasks that have all the words. Those with them in their titles come first, and then the newest."""
    within = None if team is None else get_team(request.auth, team)
    return json_response(hits_json(search(request.auth, q, team=within, most=limit, patient=True).hits))
