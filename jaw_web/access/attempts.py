"""The limit on password attempts. It counts by user name, since behind a proxy everyone has one address."""

from datetime import timedelta

from django.utils import timezone

from jaw_web.db import writing
from jaw_web.models import LoginAttempt

MOST_ATTEMPTS = 5
WINDOW_MINUTES = 15


def take(username: str) -> bool:
    """Use up an attempt, if one is left. That comes before the password check, so parallel guesses gain nothing."""
    with writing():
        LoginAttempt.objects.filter(made_at__lt=timezone.now() - timedelta(minutes=WINDOW_MINUTES)).delete()
        if LoginAttempt.objects.filter(username=username.lower()[:150]).count() >= MOST_ATTEMPTS:
            return False
        LoginAttempt.objects.create(username=username.lower()[:150])
        return True


def forget(username: str) -> None:
    with writing():
        LoginAttempt.objects.filter(username=username.lower()).delete()
