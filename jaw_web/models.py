"""What logging in has to remember. It is in the database so that all the web processes of a cluster agree."""

from django.conf import settings
from django.db import models


class LoginLink(models.Model):
    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Login link for {self.user}"


class LoginAttempt(models.Model):
    username = models.CharField(max_length=150, db_index=True)
    made_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"Login attempt as {self.username}"
