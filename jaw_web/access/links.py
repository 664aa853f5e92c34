"""One-time login links. Only a digest is stored, so a copy of the database lets nobody in."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone

from jaw_web.access.users import owner
from jaw_web.address import public_url
from jaw_web.db import writing
from jaw_web.models import LoginLink

LIFETIME = timedelta(hours=1)


def login_link() -> str:
    token = secrets.token_urlsafe(32)
    now = timezone.now()
    with writing():
        LoginLink.objects.filter(expires_at__lte=now).delete()
        LoginLink.objects.create(digest=_digest(token), user=owner(), expires_at=now + LIFETIME)
    return public_url() + reverse("login-link", args=[token])


def redeem(token: str) -> User | None:
    with writing():
        link = LoginLink.objects.filter(digest=_digest(token), expires_at__gt=timezone.now()).first()
        if link is None:
            return None
        link.delete()
        return link.user if link.user.is_active else None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
