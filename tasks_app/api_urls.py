from django.urls import path

from jaw_web.api import build_api

api = build_api()
for router in (
    "tasks_app.board.dispatch_api.router",
    "employees.roster.api.router",
    "tasks_app.teams.api.router",
    "tasks_app.board.api.router",
    "tasks_app.gates.api.router",
    "tasks_app.inbox.api.router",
    "tasks_app.workspaces.api.router",
    "tasks_app.scheduling.api.router",
    "tasks_app.teams.templates.api.router",
    "tasks_app.api.router",
):
    api.add_router("", router)

urlpatterns = [path("", api.urls)]
