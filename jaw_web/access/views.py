"""Logging in, by link or by password."""

from typing import Any

from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET

from jaw_web.access import attempts, links, users
from jaw_web.access.middleware import plain_text


class LimitedLoginForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        name = self.cleaned_data.get("username")
        if not name or not self.cleaned_data.get("password"):
            return self.cleaned_data
        if user := users.find(name):
            name = self.cleaned_data["username"] = user.username
        counter = attempts.counter_for(self.request, name, user)  # type: ignore[arg-type]
        if not attempts.take(counter):
            message = _("Too many wrong passwords. Try again in %(minutes)d minutes, or run jaw open for a login link.")
            raise ValidationError(message, code="too_many", params={"minutes": attempts.WINDOW_MINUTES})
        cleaned = super().clean()
        attempts.forget(counter)
        return cleaned

    def get_invalid_login_error(self) -> ValidationError:
        return ValidationError(_("That name and password do not match."), code="invalid_login")


class PasswordLogin(LoginView):
    form_class = LimitedLoginForm
    template_name = "access/login.html"
    redirect_authenticated_user = True

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        attempts.remember_browser(response, form.get_user())
        return response

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error("__all__", "too_many"):
            response.status_code = 429
        return response


@login_not_required
@never_cache
@require_GET
def login_by_link(request: HttpRequest, token: str) -> HttpResponse:
    user = links.redeem(token)
    if user == request.user:  # logging in again would change the CSRF token, which the open tabs hold
        request.session.modified = True  # so that its 30 days begin anew
    elif user:
        auth.login(request, user)
    elif not request.user.is_authenticated:
        return render(request, "access/login.html", {"link_is_spent": True}, status=403)
    return redirect("/")


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    if request.headers.get("HX-Request"):
        return plain_text(_("This page is from an earlier login, so nothing was changed. Reload it."), 403)
    return render(request, "403_csrf.html", status=403)


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    return plain_text("The API has no such route. See /api/docs.", 404)
