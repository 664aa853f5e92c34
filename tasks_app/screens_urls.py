"""The pages around the board, and the task pane's tabs."""

from django.urls import path
from django.views.generic import RedirectView

home = RedirectView.as_view(url="/")

urlpatterns = [
    path("welcome/", home, name="welcome"),
    path("new-team/", home, name="team-new"),
    path("needs-you/", home, name="needs-you"),
    path("usage/", home, name="usage"),
    path("runtimes/", home, name="runtimes"),
    path("workers/", home, name="workers"),
    path("staff/<str:name>/", home, name="employee-page"),
    path("teams/<str:team>/settings/", home, name="team-settings"),
    path("teams/<str:team>/graph/", home, name="team-graph"),
    path("teams/<str:team>/inbox/", home, name="team-inbox"),
    path("teams/<str:team>/monitor/", home, name="team-monitor"),
    path("teams/<str:team>/tasks/<int:task_id>/changes/", home, name="task-changes"),
    path("teams/<str:team>/tasks/<int:task_id>/receipt/", home, name="task-receipt"),
    path("teams/<str:team>/tasks/<int:task_id>/files/", home, name="task-files"),
]
