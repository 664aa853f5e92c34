"""Whether the panel can take work. It starts to answer only after its worker is up, which leaves the database."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse

from jaw_web.access.middleware import plain_text


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return plain_text("The database cannot be reached.", 503)
    return plain_text("ok")
