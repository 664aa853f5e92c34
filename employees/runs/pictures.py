"""Images as every vendor's model takes them. One that is refused would stay in the session, and spoil each request."""

import io
import logging
from collections.abc import Iterable
from pathlib import Path
from tempfile import mkdtemp

from jaw_web import limits

MOST_IMAGES = 20
LONGEST_SIDE = 2000  # Claude refuses more, once a session holds over 20 images
IMAGE_BYTES = 3 * limits.MB  # under Claude's 5 MB, also in base64
ALL_IMAGES_BYTES = 12 * limits.MB  # under Gemini's 20 MB for a whole request
MOST_PIXELS = 64_000_000  # a small file can unpack to gigabytes
SENT_AS_THEY_ARE = {"PNG": ".png", "JPEG": ".jpg"}  # Gemini takes no GIF

logger = logging.getLogger(__name__)


def fit_for_models(images: Iterable[Path], folder: Path) -> dict[Path, Path]:
    """A copy of each within the limits, under a plain name. Broken ones, and those with no room left, get none."""
    copies: dict[Path, Path] = {}
    room, place = ALL_IMAGES_BYTES, None
    for image in images:
        if len(copies) == MOST_IMAGES:
            break
        try:
            content, suffix = _fitted(image.read_bytes())
        except (OSError, ValueError, SyntaxError, EOFError) as error:
            logger.info("%s is not shown to the model: %s", image, error)
            continue
        if len(content) <= room:
            room -= len(content)
            place = place or Path(mkdtemp(dir=folder))
            copies[image] = place / f"image-{len(copies) + 1}{suffix}"
            copies[image].write_bytes(content)
    return copies


def _fitted(content: bytes) -> tuple[bytes, str]:
    from PIL import Image, ImageOps  # only here, since most runs have no image

    try:
        image = Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP"))
    except Image.DecompressionBombError as error:
        raise ValueError(error) from error
    if image.width * image.height > MOST_PIXELS:
        raise ValueError("It has too many pixels.")
    image.load()
    if image.format in SENT_AS_THEY_ARE and max(image.size) <= LONGEST_SIDE and len(content) <= IMAGE_BYTES:
        return content, SENT_AS_THEY_ARE[image.format]
    smaller = ImageOps.exif_transpose(image).convert("RGBA")
    smaller.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    if image.format != "JPEG":
        smaller.save(lossless := io.BytesIO(), "PNG")
        if lossless.tell() <= IMAGE_BYTES:
            return lossless.getvalue(), ".png"
    on_white = Image.alpha_composite(Image.new("RGBA", smaller.size, "white"), smaller).convert("RGB")
    on_white.save(lossy := io.BytesIO(), "JPEG", quality=80)
    return lossy.getvalue(), ".jpg"
