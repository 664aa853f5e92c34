"""Real images for tests."""

import io

from PIL import Image


def picture(colour="red", size=(64, 48), kind="PNG"):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), kind)
    return file.getvalue()


def picture_file(path, *args, **options):
    path.write_bytes(picture(*args, **options))
    return path
