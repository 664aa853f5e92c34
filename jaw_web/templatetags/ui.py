"""`{% load ui %}`: icons, avatars, times, numbers and Markdown."""

import functools
import re
import zlib
from datetime import datetime, timedelta
from importlib.resources import files
from urllib.parse import unquote
from zipfile import ZipFile

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext
from django.utils.translation import gettext as _

from jaw_web.templatetags._markdown import safe_markdown
from jaw_web.wording import translated

register = template.Library()
register.filter("markdown", safe_markdown)
register.filter("translated", translated)

STATUS_ICONS = {
    "backlog": "circle-dashed",
    "pending": "circle",
    "blocked": "circle-pause",
    "in_progress": "circle-dot",
    "review": "circle-dot-dashed",
    "done": "circle-check",
    "failed": "circle-x",
    "cancelled": "circle-slash",
}
ICON = (
    '<svg width="16" height="16" viewBox="0 0 24 24" fill="none" stroke="currentColor" stroke-width="2" '
    'stroke-linecap="round" stroke-linejoin="round" class="{}" aria-hidden="true">{}'
)
MINUTE, HOUR, DAY = 60, 3600, 86400


@register.simple_tag
@functools.cache
def icon(name: str, css: str = "") -> SafeString:
    """A Lucide icon. It is decoration: the label goes beside it or on its control."""
    svg = _icon_files().read(f"{name}.svg").decode()
    shapes = re.sub(r">\s+<", "><", svg.partition(">")[2].strip())
    return format_html(ICON, f"icon {css}".strip(), mark_safe(shapes))


@functools.cache
def _icon_files() -> ZipFile:
    """Lucide's own tag opens this archive again for each icon, which makes the first page four times slower."""
    return ZipFile(files("lucide").joinpath("lucide.zip").open("rb"))


@register.simple_tag
def status_icon(status: str) -> SafeString:
    return icon(STATUS_ICONS[status], f"status-{status}")


@register.simple_tag
def avatar(name: object, css: str = "") -> SafeString:
    """An initial on a tint that is always the same for one name."""
    text = str(name)
    hue = zlib.crc32(text.casefold().encode()) % 360
    return format_html(
        '<span class="avatar {}" style="--hue:{}" data-initial="{}" aria-hidden="true"></span>',
        css,
        hue,
        text[:1].upper(),
    )


@register.filter
def ago(moment: datetime | None) -> str:
    """A relative time with the exact one on hover. times.js keeps it current."""
    if not moment:
        return ""
    exact = timezone.localtime(moment).strftime("%Y-%m-%d %H:%M:%S %Z")
    return format_html('<time datetime="{}" title="{}" data-ago>{}</time>', moment.isoformat(), exact, relative(moment))


def relative(moment: datetime) -> str:
    seconds = (timezone.now() - moment).total_seconds()
    span = int(abs(seconds))
    if span < MINUTE:
        return _("now")
    if span < HOUR:
        return (_("%(n)dm ago") if seconds > 0 else _("in %(n)dm")) % {"n": span // MINUTE}
    if span < DAY:
        return (_("%(n)dh ago") if seconds > 0 else _("in %(n)dh")) % {"n": span // HOUR}
    return (_("%(n)dd ago") if seconds > 0 else _("in %(n)dd")) % {"n": span // DAY}


@register.filter
def catalogued(text: str) -> str:
    """For text that may be one of the panel's own, such as a built-in template's description."""
    return text and gettext(text)


@register.filter
def abridged(text: str, most: int) -> str:
    """Both ends of a text that would weigh a page down. An agent's conclusion is at the end."""
    if len(text) <= most:
        return text
    gap = _("[%(count)s characters left out]") % {"count": compact(len(text) - most)}
    return f"{text[: most // 2]}\n\n{gap}\n\n{text[-most // 2 :]}"


@register.filter
def unmarked(markdown: str) -> str:
    """For a one-line preview, where the signs for code and emphasis are only noise."""
    return markdown.replace("**", "").replace("`", "")


@register.filter
def with_code(text: str) -> SafeString:
    """For a sentence that quotes a program's output, which is no Markdown. Only its `code` is set apart."""
    return mark_safe(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(text)))


@register.filter
def until(start: datetime, end: datetime) -> timedelta:
    return end - start


@register.filter
def duration(length: timedelta | float | None) -> str:
    if length is None:
        return ""
    seconds = round(length.total_seconds() if isinstance(length, timedelta) else length)
    if seconds < MINUTE:
        return ("" if seconds else "<") + _("%(s)ds") % {"s": seconds or 1}
    if seconds < HOUR:
        return _("%(m)dm %(s)ds") % {"m": seconds // MINUTE, "s": seconds % MINUTE}
    return _("%(h)dh %(m)dm") % {"h": seconds // HOUR, "m": seconds % HOUR // MINUTE}


@register.filter
def compact(number: float | None) -> str:
    """1234567 as 1.2M."""
    value = float(number or 0)
    for unit in ("", "k", "M"):
        if round(abs(value)) < 1000:
            return f"{value:.{1 if unit and abs(value) < 100 else 0}f}".removesuffix(".0") + unit
        value /= 1000
    return f"{value:.1f}".removesuffix(".0") + "B"


@register.filter
def usd(amount: float | None) -> str:
    """An unknown cost is never shown as zero."""
    if amount is None:
        return _("unknown")
    return "<$0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"


@register.simple_tag
def nav_link(here: str, name: str, *args: object) -> SafeString:
    """A link's `href`, marked as current when the path `here` lies under it."""
    url = reverse(name, args=args)
    return format_html('href="{}" aria-current="{}"', url, "page" if here.startswith(unquote(url)) else "false")
