"""Every page. The routes of the HTTP API are in api/urls.py."""

from django.urls import URLPattern, URLResolver, include, path

from employees.roster import views as roster
from employees.runs import views as runs
from tasks_app.pages import (
    changes,
    home,
    inbox,
    new_team,
    receipt,
    replace_member,
    schedules,
    search,
    task_files,
    teams,
)
from tasks_app.pages.board import (
    board,
    buttons,
    commit_message,
    dialogs,
    importing,
    pane,
    pull_requests,
    replies,
    selection,
    shipping,
    takeover,
)
from tasks_app.pages.previews import buttons as previews
from tasks_app.pages.reports import views

task_urls = [
    path("", pane.page, name="task"),
    path("pane/", pane.fragment, name="task-pane"),
    path("edit/", dialogs.edit, name="task-edit"),
    path("deliver/", shipping.deliver, name="task-deliver"),
    path("open/", takeover.open_task, name="task-open"),
    path("hand-back/", takeover.hand_back, name="task-hand-back"),
    path("drop-edits/", takeover.drop_edits, name="task-drop-edits"),
    path("pulls/<int:pull_id>/fix/", pull_requests.fix, name="pull-fix"),
    path("pulls/<int:pull_id>/dismiss/", pull_requests.dismiss, name="pull-dismiss"),
    path("pulls/<int:pull_id>/refresh/", pull_requests.refresh, name="pull-refresh"),
    path("reply/", replies.reply, name="task-reply"),
    path("earlier/", pane.earlier, name="task-earlier"),
    path("message/", commit_message.save, name="task-message"),
    path("reject/", dialogs.reject, name="task-reject"),
    path("do/<str:action>/", buttons.task_action, name="task-action"),
    path("changes/", changes.changes, name="task-changes"),
    path("changes/latest/", changes.latest_commit, name="task-latest"),
    path("changes/diff/", changes.diff, name="task-diff"),
    path("changes/image/", changes.image, name="task-image"),
    path("preview/", previews.start, name="preview-start"),
    path("preview/stop/", previews.stop, name="preview-stop"),
    path("receipt/", receipt.receipt, name="task-receipt"),
    path("files/", changes.files, name="task-files"),
    path("files/download/", changes.download, name="task-download"),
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
    path("members/<str:name>/replace/", replace_member.replace, name="member-replace"),
    path("members/<str:name>/retry/", teams.retry_member, name="member-retry"),
]

schedule_urls = [
    path("", schedules.page, name="team-schedules"),
    path("new/", schedules.add, name="schedule-add"),
    path("preview/", schedules.preview, name="schedule-preview"),
    path("<int:schedule_id>/edit/", schedules.edit, name="schedule-edit"),
    path("<int:schedule_id>/pause/", schedules.set_paused, {"paused": True}, name="schedule-pause"),
    path("<int:schedule_id>/resume/", schedules.set_paused, {"paused": False}, name="schedule-resume"),
    path("<int:schedule_id>/run/", schedules.run, name="schedule-run"),
    path("<int:schedule_id>/remove/", schedules.remove, name="schedule-remove"),
]

team_urls: list[URLPattern | URLResolver] = [
    path("", board.page, name="board"),
    path("columns/", board.columns, name="board-columns"),
    path("columns/ids/", selection.column_ids, name="board-ids"),
    path("bulk/<str:action>/", selection.change, name="board-bulk"),
    path("status/", board.status, name="board-status"),
    path("merge/", shipping.merge, name="team-merge"),
    path("merge/needs/", shipping.needs, name="merge-needs"),
    path("shipments/<int:shipment_id>/call-off/", shipping.call_off, name="shipment-call-off"),
    path("boss/", home.boss, name="boss"),
    path("do/<str:action>/", buttons.team_action, name="team-action"),
    path("inbox/", inbox.inbox, name="team-inbox"),
    path("inbox/send/", inbox.send, name="inbox-send"),
    path("inbox/read/", inbox.mark_read, name="inbox-read"),
    path("graph/", views.graph, name="team-graph"),
    path("monitor/", views.monitor, name="team-monitor"),
    path("schedules/", include(schedule_urls)),
    path("settings/", include(settings_urls)),
    path("tasks/import/", importing.import_file, name="task-import"),
    path("tasks/new/", dialogs.create, name="task-new"),
    path("tasks/<int:task_id>/", include(task_urls)),
]

run_urls = [
    path("", runs.page, name="run"),
    path("pages/", runs.pages, name="run-pages"),
    path("events/<int:number>/", runs.whole_event, name="run-event"),
    path("prompt/", runs.prompt, name="run-prompt"),
    path("log/", runs.log, name="run-log"),
    path("stop/", buttons.stop, name="run-stop"),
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
    path("", home.home, name="home"),
    path("sidebar/", home.sidebar, name="sidebar"),
    path("welcome/", new_team.welcome, name="welcome"),
    path("welcome/demo/", new_team.demo, name="demo"),
    path("new-team/", new_team.new_team, name="team-new"),
    path("new-team/folder/", new_team.inspect_folder, name="team-folder"),
    path("needs-you/", views.needs_you, name="needs-you"),
    path("github/<int:server_id>/retry/", pull_requests.try_server_again, name="github-retry"),
    path("github/<int:server_id>/dismiss/", pull_requests.dismiss_server, name="github-dismiss"),
    path("search/", search.results, name="search"),
    path("usage/", views.usage, name="usage"),
    path("runtimes/", views.runtimes, name="runtimes"),
    path("runtimes/examination/", views.examination, name="examination"),
    path("workers/", views.workers, name="workers"),
    path("staff/<str:name>/", views.employee, name="employee-page"),
    path("uploads/", task_files.upload, name="upload"),
    path("attachments/<int:file_id>/", task_files.attachment, name="attachment"),
    path("evidence/<int:file_id>/", task_files.evidence, name="evidence"),
    path("teams/<str:team>/", include(team_urls)),
    path("runs/<int:run_id>/", include(run_urls)),
    path("roster/", include(roster_urls)),
]
