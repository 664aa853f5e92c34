"""Notifications through Apprise. The URLs hold credentials, so they are never logged."""

import logging
from datetime import timedelta
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils import timezone, translation

from jaw_web import limits
from jaw_web.celery import nudge
from jaw_web.db import writing
from jaw_web.wording import translated
from tasks_app.models import Alert

if TYPE_CHECKING:
    from apprise import Apprise

FIRST_DELAY = timedelta(minutes=1)  # longer than a send takes, so that it also serves as the sender's lease
BODY_CHARACTERS = 1500  # chat services cut or refuse more

logger = logging.getLogger(__name__)


def queue_alert(title: str, body: str) -> None:
    """Call it in the transaction that causes the alert."""
    if settings.JAW_NOTIFY_URLS:
        with translation.override(settings.JAW_NOTIFY_LANGUAGE):
            Alert.objects.create(title=translated(title), body=translated(body)[:BODY_CHARACTERS])
        nudge("tasks_app.engine.celery_tasks.send_alerts")


def send_alerts() -> None:
    """Send what is due. An alert is deleted only once it is out, so a crash repeats one and loses none."""
    while alert := _take_next():
        if _deliver(alert):
            _forget(alert)
        elif alert.attempts >= limits.RETRIES:
            logger.warning("Gave up on the notification %r. Check JAW_NOTIFY_URLS with `jaw doctor`.", alert.title)
            _forget(alert)


def unusable_urls() -> list[int]:
    """The places, from 1, of the entries of JAW_NOTIFY_URLS that Apprise does not understand."""
    return [place for place, url in enumerate(settings.JAW_NOTIFY_URLS, 1) if not _notifier(url)]


def _take_next() -> Alert | None:
    due = Alert.objects.filter(not_before__lte=timezone.now()).order_by("id")
    if not due.exists():
        return None
    with writing():
        alert = due.first()
        if alert:
            alert.not_before = timezone.now() + FIRST_DELAY * 2**alert.attempts
            alert.attempts += 1
            alert.save()
        return alert


def _forget(alert: Alert) -> None:
    with writing():
        alert.delete()


def _deliver(alert: Alert) -> bool:
    """Whether any service took it. Trying again for one that is down would repeat it on all the others."""
    # Without a stated format, Apprise would pass an agent's text to HTML services as markup.
    sent = [
        bool(_notifier(url).notify(title=alert.title, body=alert.body or alert.title, body_format="text"))
        for url in settings.JAW_NOTIFY_URLS
    ]
    for place, went in enumerate(sent, 1):
        if not went:
            logger.warning("Entry %s of JAW_NOTIFY_URLS did not take a notification.", place)
    return any(sent)


def _notifier(url: str) -> "Apprise":
    from apprise import Apprise  # slow to import, and most panels have no use for it

    # Its messages, and those of its HTTP library, may quote the URL.
    for name in ("apprise", "urllib3"):
        logging.getLogger(name).propagate = False
    return Apprise(url)
