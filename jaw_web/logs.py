"""Keeps the panel's secrets out of its log, whichever library writes the line."""

import logging
import re

from django.conf import settings

PASSWORD_IN_URL = re.compile(r"(?<=://)([^\s/:@]*):[^\s/@]+@")
LOGIN_LINK = re.compile(r"(?<=/login/)[\w-]{20,}")


def without_secrets(text: str) -> str:
    for secret in (settings.JAW_BOSS_TOKEN, settings.SECRET_KEY, *settings.JAW_NOTIFY_URLS):
        text = text.replace(secret, "***")
    return LOGIN_LINK.sub("***", PASSWORD_IN_URL.sub(r"\1:***@", text))


class SecretlessFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))
