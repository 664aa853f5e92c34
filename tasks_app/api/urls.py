from django.urls import path

from jaw_web.api import build_api

api = build_api()
for router in (
    "tasks_app.api.dispatch.router",
    "employees.roster.api.router",
    "tasks_app.api.teams.router",
    "tasks_app.api.tasks.router",
    "tasks_app.api.task_files.router",
    "tasks_app.api.previews.router",
    "tasks_app.api.bulk.router",
    "tasks_app.api.gates.router",
    "tasks_app.api.takeovers.router",
    "tasks_app.api.access_requests.router",
    "tasks_app.api.inbox.router",
    "tasks_app.api.workspaces.router",
    "tasks_app.api.pull_requests.router",
    "tasks_app.api.runs.router",
    "tasks_app.api.team_templates.router",
    "tasks_app.api.schedules.router",
    "tasks_app.api.search.router",
    "tasks_app.api.panel.router",
):
    api.add_router("", router)

urlpatterns = [path("", api.urls)]
