"""Every page. The routes of the HTTP API are in api_urls.py."""

from django.urls import URLPattern, URLResolver, include, path

from employees.roster import views as roster
from employees.runs import views as runs
from tasks_app.board.views import board, forms, pane, steering
from tasks_app.gates import views as gates
from tasks_app.inbox import views as inbox
from tasks_app.reports import views as reports
from tasks_app.shell import views as shell
from tasks_app.teams import start_views as start
from tasks_app.teams import views as teams
from tasks_app.workspaces import views as workspaces

task_urls = [
    path("", pane.page, name="task"),
    path("pane/", pane.fragment, name="task-pane"),
    path("edit/", forms.edit, name="task-edit"),
    path("deliver/", forms.deliver, name="task-deliver"),
    path("reject/", forms.reject, name="task-reject"),
    path("do/<str:action>/", steering.task_action, name="task-action"),
    path("changes/", workspaces.changes, name="task-changes"),
    path("changes/latest/", workspaces.latest_commit, name="task-latest"),
    path("changes/diff/", workspaces.diff, name="task-diff"),
    path("changes/comment/", workspaces.comment, name="task-comment"),
    path("receipt/", gates.receipt, name="task-receipt"),
    path("files/", workspaces.files, name="task-files"),
    path("files/download/", workspaces.download, name="task-download"),
]

settings_urls = [
    path("", teams.team_page, name="team-settings"),
    path("save/", teams.save_settings, name="team-save"),
    path("budget/", teams.raise_budget, name="team-budget"),
    path("audit/", teams.audit, name="team-audit"),
    path("shut-down/", teams.shut_down, name="team-shut-down"),
    path("destroy/", teams.destroy, name="team-destroy"),
    path("members/", teams.add_member, name="member-add"),
    path("members/<str:name>/remove/", teams.remove_member, name="member-remove"),
    path("members/<str:name>/retry/", teams.retry_member, name="member-retry"),
]

team_urls: list[URLPattern | URLResolver] = [
    path("", board.page, name="board"),
    path("columns/", board.columns, name="board-columns"),
    path("status/", board.status, name="board-status"),
    path("boss/", shell.boss, name="boss"),
    path("do/<str:action>/", steering.team_action, name="team-action"),
    path("inbox/", inbox.inbox, name="team-inbox"),
    path("inbox/send/", inbox.send, name="inbox-send"),
    path("inbox/read/", inbox.mark_read, name="inbox-read"),
    path("graph/", reports.graph, name="team-graph"),
    path("monitor/", reports.monitor, name="team-monitor"),
    path("settings/", include(settings_urls)),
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
    path("welcome/", start.welcome, name="welcome"),
    path("welcome/demo/", start.demo, name="demo"),
    path("new-team/", start.new_team, name="team-new"),
    path("new-team/folder/", start.inspect_folder, name="team-folder"),
    path("needs-you/", reports.needs_you, name="needs-you"),
    path("usage/", reports.usage, name="usage"),
    path("runtimes/", reports.runtimes, name="runtimes"),
    path("runtimes/examination/", reports.examination, name="examination"),
    path("workers/", reports.workers, name="workers"),
    path("staff/<str:name>/", reports.employee, name="employee-page"),
    path("teams/<str:team>/", include(team_urls)),
    path("runs/<int:run_id>/", include(run_urls)),
    path("roster/", include(roster_urls)),
]
