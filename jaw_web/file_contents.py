"""Files from users and agents: what to call them, what they hold, and how a browser may have them."""

import re
import unicodedata
from collections.abc import Container
from itertools import count
from pathlib import PurePosixPath

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from jaw_web.names import name_key

NAME_BYTES = 150  # file systems take 255, and a number may be added
SUFFIX_CHARACTERS = 12
SIGNATURES = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
}
RASTER_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")


def image_type(content: bytes) -> str:
    """The media type of a raster image. Empty for all else, such as SVG, which can hold a script."""
    return next((kind for kind, signature in SIGNATURES.items() if signature.match(content)), "")


def file_name(given: str) -> str:
    """A name that is one step of a path on any system, and one line of a prompt."""
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", given))[-1]
    name = "".join(letter if letter.isprintable() else "_" for letter in " ".join(last.split()))
    if not name.strip("."):
        return "file"
    stem, suffix = _parts(name)
    return stem.encode()[: NAME_BYTES - len(suffix.encode())].decode(errors="ignore") + suffix


def unused_name(name: str, taken: Container[str]) -> str:
    """`taken` holds `name_key`s, since some file systems ignore case."""
    if name_key(name) not in taken:
        return name
    stem, suffix = _parts(name)
    return next(each for number in count(2) if name_key(each := f"{stem}-{number}{suffix}") not in taken)


def file_response(name: str, content: bytes) -> HttpResponse:
    """A raster image is shown. Anything else is a download, whatever its name says."""
    kind = image_type(content)
    disposition = content_disposition_header(not kind, file_name(name))
    return HttpResponse(
        content, content_type=kind or "application/octet-stream", headers={"Content-Disposition": disposition}
    )


def _parts(name: str) -> tuple[str, str]:
    suffix = PurePosixPath(name).suffix
    suffix = suffix if len(suffix) <= SUFFIX_CHARACTERS else ""
    return name.removesuffix(suffix), suffix
