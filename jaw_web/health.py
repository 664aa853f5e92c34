"""Whether the panel can take work. It starts to answer only after its worker is up."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from jaw_web import disk
from jaw_web.access.middleware import plain_text
from jaw_web.access.users import owner
from jaw_web.db import writes, writing
from jaw_web.models import LoginLink


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return plain_text("The database cannot be reached.", 503)
    if disk.is_full():
        return plain_text("The disk is full.", 503)
    if writes.failing and not _can_write():
        return plain_text("The database cannot be written.", 503)
    return plain_text("ok")


def _can_write() -> bool:
    """An idle panel writes nothing, so it would never learn by itself that the fault is over."""
    try:
        with writing():
            probe = LoginLink.objects.create(digest="probe", user=owner(), expires_at=timezone.now())
            probe.delete()
    except Error:
        return False
    return True
