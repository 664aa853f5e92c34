from django.conf import settings
from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import include, path, re_path
from django.views.generic import RedirectView
from django.views.i18n import set_language

from jaw_web.access import views
from jaw_web.health import healthz

urlpatterns = [
    path("api/", include("tasks_app.api.urls")),
    # No page may match below /api/, where nobody is asked to log in.
    re_path(r"^api/", views.no_such_route),
    path("healthz", healthz, name="healthz"),
    path("favicon.ico", login_not_required(RedirectView.as_view(url=f"{settings.STATIC_URL}img/logo.svg"))),
    path("login/", views.PasswordLogin.as_view(), name="login"),
    path("login/<str:token>/", views.login_by_link, name="login-link"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("language/", login_not_required(set_language), name="set_language"),
    path("admin/", admin.site.urls),
    path("", include("tasks_app.pages.urls")),
]
