"""What the views of every page share."""

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django_htmx.http import trigger_client_event
from django_htmx.middleware import HtmxDetails

from jaw_web.access.caller import Caller
from jaw_web.errors import Invalid


class PageRequest(HttpRequest):
    """A request as the middleware leaves it."""

    caller: Caller
    htmx: HtmxDetails


def done(toast: str = "") -> HttpResponse:
    """The answer to an action that worked. Live updates show its effect, so nothing is swapped."""
    return with_toast(HttpResponse(status=204), toast)


def with_toast(response: HttpResponse, text: str, *, error: bool = False) -> HttpResponse:
    return trigger_client_event(response, "toast", {"text": text, "warns": error}) if text else response


def whole_number(text: str | None, default: int = 0) -> int:
    """A number from a form or a query string."""
    if not text or not text.strip():
        return default
    try:
        number = int(text)
    except ValueError:
        raise Invalid(_("“%(text)s” is not a whole number.") % {"text": text[:40]}) from None
    if abs(number) >= 2**31:
        raise Invalid(_("%(text)s is too large a number.") % {"text": text[:40]})
    return number


def whole_numbers(text: str) -> list[int]:
    """From a typed list such as `#3, 4`."""
    return [whole_number(each) for each in text.replace("#", " ").replace(",", " ").split()]
