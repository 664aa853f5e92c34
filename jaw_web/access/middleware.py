"""What every page goes through: who is calling, and how a refusal reads."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from jaw_web.access.caller import Caller
from jaw_web.access.tokens import identify
from jaw_web.errors import Refused
from jaw_web.phrase import Phrase
from jaw_web.shortages import is_disk_full
from jaw_web.wording import translated

API_DESCRIPTION = ("/api/docs", "/api/openapi.json")
DISK_FULL = Phrase("The panel's disk is full, so nothing was saved. Free some space and try again.")


def is_token_path(path: str) -> bool:
    """Whether the path's view checks a token by itself. The API's description is a page, for people to read."""
    return path.startswith("/api/") and path not in API_DESCRIPTION


class CallerMiddleware(MiddlewareMixin):
    """Sets `request.caller`, and sends anyone who has not logged in to the login page."""

    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: object) -> HttpResponse | None:
        if is_token_path(request.path):
            return None
        if request.path in API_DESCRIPTION and identify(request.headers.get("Authorization", "").partition(" ")[2]):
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
    """Answers a refusal with its sentence: on a page of its own if the browser was going to one, else as text."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, Refused):
            text, status = translated(str(exception)), exception.status
        elif is_disk_full(exception):
            text, status = translated(DISK_FULL), 507
        else:
            return None
        if "text/html" in request.headers.get("Accept", "") and not request.headers.get("HX-Request"):
            return render(request, "shell/refusal.html", {"refusal": text}, status=status)
        return plain_text(text, status)


def plain_text(text: str, status: int = 200) -> HttpResponse:
    return HttpResponse(text, status=status, content_type="text/plain; charset=utf-8")
