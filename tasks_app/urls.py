from django.urls import include, path

from tasks_app.shell import views as shell

urlpatterns = [
    path("", shell.sidebar, name="home"),
    path("sidebar/", shell.sidebar, name="sidebar"),
    path("teams/<str:team>/", shell.sidebar, name="board"),
    path("teams/<str:team>/tasks/<int:task_id>/", shell.sidebar, name="task"),
    path("runs/<int:run_id>/", shell.sidebar, name="run"),
    path("roster/new/", shell.sidebar, name="employee-add"),
    path("roster/reset/", shell.sidebar, name="employee-reset"),
    path("roster/edit/<str:name>/", shell.sidebar, name="employee-edit"),
    path("", include("tasks_app.screens_urls")),
]
