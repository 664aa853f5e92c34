"""The pages around the board, and the task pane's tabs."""

from django.urls import URLPattern, URLResolver, include, path

from tasks_app.gates import views as gates
from tasks_app.inbox import views as inbox
from tasks_app.reports import views as reports
from tasks_app.teams import start_views as start
from tasks_app.teams import views as teams
from tasks_app.workspaces import views as workspaces

task_patterns = [
    path("changes/", workspaces.changes, name="task-changes"),
    path("changes/latest/", workspaces.latest_commit, name="task-latest"),
    path("changes/diff/", workspaces.diff, name="task-diff"),
    path("changes/comment/", workspaces.comment, name="task-comment"),
    path("receipt/", gates.receipt, name="task-receipt"),
    path("files/", workspaces.files, name="task-files"),
    path("files/download/", workspaces.download, name="task-download"),
]

team_patterns: list[URLPattern | URLResolver] = [
    path("settings/", teams.team_page, name="team-settings"),
    path("settings/save/", teams.save_settings, name="team-save"),
    path("settings/budget/", teams.raise_budget, name="team-budget"),
    path("settings/audit/", teams.audit, name="team-audit"),
    path("settings/shut-down/", teams.shut_down, name="team-shut-down"),
    path("settings/destroy/", teams.destroy, name="team-destroy"),
    path("settings/members/", teams.add_member, name="member-add"),
    path("settings/members/<str:name>/remove/", teams.remove_member, name="member-remove"),
    path("settings/members/<str:name>/retry/", teams.retry_member, name="member-retry"),
    path("inbox/", inbox.inbox, name="team-inbox"),
    path("inbox/send/", inbox.send, name="inbox-send"),
    path("inbox/read/", inbox.mark_read, name="inbox-read"),
    path("graph/", reports.graph, name="team-graph"),
    path("monitor/", reports.monitor, name="team-monitor"),
    path("tasks/<int:task_id>/", include(task_patterns)),
]

urlpatterns = [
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
    path("teams/<str:team>/", include(team_patterns)),
]
