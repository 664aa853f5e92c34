"""Whether the panel can take work. It starts to answer only after its worker is up."""

import shutil

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse

from jaw_web.access.middleware import plain_text

FULL_BELOW_BYTES = 1024 * 1024


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return plain_text("The database cannot be reached.", 503)
    if shutil.disk_usage(settings.JAW_HOME).free < FULL_BELOW_BYTES:
        return plain_text("The disk is full.", 503)
    return plain_text("ok")
