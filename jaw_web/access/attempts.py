"""The limit on password attempts. It counts by user name, since behind a proxy everyone has one address.

A browser that has logged in under a name has a count of its own for it, so a stranger's guesses cannot lock it out.
"""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from jaw_web.db import writing
from jaw_web.models import LoginAttempt

MOST_ATTEMPTS = 5
WINDOW_MINUTES = 15
BROWSER_KNOWN_FOR = timedelta(days=365)


def counter_for(request: HttpRequest, name: str, user: User | None) -> str:
    if user and (browser := request.get_signed_cookie(_cookie(user), "", user.password, BROWSER_KNOWN_FOR)):
        return f"browser:{browser}"
    return f"name:{name.lower()}"[:150]


def remember_browser(response: HttpResponse, user: User) -> None:
    """Until the user's password changes, since that salts the cookie."""
    response.set_signed_cookie(
        _cookie(user),
        secrets.token_hex(16),
        salt=user.password,
        max_age=BROWSER_KNOWN_FOR,
        path="/login/",
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def take(counter: str) -> bool:
    """Use up an attempt, if one is left. That comes before the password check, so parallel guesses gain nothing."""
    with writing():
        LoginAttempt.objects.filter(made_at__lt=timezone.now() - timedelta(minutes=WINDOW_MINUTES)).delete()
        if LoginAttempt.objects.filter(username=counter).count() >= MOST_ATTEMPTS:
            return False
        LoginAttempt.objects.create(username=counter)
        return True


def forget(counter: str) -> None:
    with writing():
        LoginAttempt.objects.filter(username=counter).delete()


def _cookie(user: User) -> str:
    return f"{settings.SESSION_COOKIE_NAME}_known_{user.pk}"
