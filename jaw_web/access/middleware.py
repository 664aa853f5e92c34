"""What every page goes through: who is calling, and how a refusal reads."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from jaw_web.access.caller import Caller
from jaw_web.db import is_disk_full
from jaw_web.errors import Refused

API_PREFIX = "/api/"
DISK_FULL = "The panel's disk is full, so nothing was saved. Free some space and try again."


class CallerMiddleware(MiddlewareMixin):
    """Sets `request.caller`, and sends anyone who has not logged in to the login page."""

    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: object) -> HttpResponse | None:
        if request.path.startswith(API_PREFIX):
            return None
        if request.user.is_authenticated:
            request.caller = Caller(request.user.get_username())  # type: ignore[attr-defined]
            return None
        # The admin site's own login form would be a way round the limit on attempts.
        if not getattr(view, "login_required", True) and request.path != reverse("admin:login"):
            return None
        if request.headers.get("HX-Request"):
            return HttpResponse(status=401, headers={"HX-Redirect": reverse("login")})
        return redirect_to_login(request.get_full_path())


class RefusalMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        return refusal_response(exception)


def refusal_response(exception: Exception) -> HttpResponse | None:
    if isinstance(exception, Refused):
        return plain_text(str(exception), exception.status)
    return plain_text(DISK_FULL, 507) if is_disk_full(exception) else None


def plain_text(text: str, status: int = 200) -> HttpResponse:
    return HttpResponse(text, status=status, content_type="text/plain; charset=utf-8")
