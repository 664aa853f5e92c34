from django.urls import URLPattern, URLResolver, include, path

from employees.roster import views as roster
from employees.runs import views as runs
from tasks_app.board.views import board, forms, pane, steering
from tasks_app.shell import views as shell

task_urls = [
    path("", pane.page, name="task"),
    path("pane/", pane.fragment, name="task-pane"),
    path("edit/", forms.edit, name="task-edit"),
    path("deliver/", forms.deliver, name="task-deliver"),
    path("reject/", forms.reject, name="task-reject"),
    path("do/<str:action>/", steering.task_action, name="task-action"),
]

team_urls: list[URLPattern | URLResolver] = [
    path("", board.page, name="board"),
    path("columns/", board.columns, name="board-columns"),
    path("status/", board.status, name="board-status"),
    path("boss/", shell.boss, name="boss"),
    path("do/<str:action>/", steering.team_action, name="team-action"),
    path("tasks/new/", forms.create, name="task-new"),
    path("tasks/<int:task_id>/", include(task_urls)),
]

run_urls = [
    path("", runs.page, name="run"),
    path("pages/", runs.pages, name="run-pages"),
    path("events/<int:number>/", runs.whole_event, name="run-event"),
    path("prompt/", runs.prompt, name="run-prompt"),
    path("log/", runs.log, name="run-log"),
    path("stop/", steering.stop, name="run-stop"),
]

roster_urls = [
    path("new/", roster.add, name="employee-add"),
    path("reset/", roster.reset, name="employee-reset"),
    path("runtime/", roster.runtime_fields, name="employee-runtime"),
    path("edit/<str:name>/", roster.edit, name="employee-edit"),
    path("remove/<str:name>/", roster.remove, name="employee-remove"),
    path("prompt/<str:name>/", roster.prompt, name="employee-prompt"),
]

urlpatterns = [
    path("", shell.home, name="home"),
    path("sidebar/", shell.sidebar, name="sidebar"),
    path("teams/<str:team>/", include(team_urls)),
    path("runs/<int:run_id>/", include(run_urls)),
    path("roster/", include(roster_urls)),
    path("", include("tasks_app.screens_urls")),
]
