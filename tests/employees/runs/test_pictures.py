import io
import random

from PIL import Image

from employees.runs import pictures
from tests.support.pictures import picture


def fit(folder, *contents):
    paths = [folder / f"given {number}, odd.png" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    copies = pictures.fit_for_models(paths, folder)
    return [copies.get(path) for path in paths]


def test_an_image_is_sent_as_what_it_is_and_a_broken_one_not_at_all(tmp_path):
    jpeg, gif, cut, svg = fit(tmp_path, picture(kind="JPEG"), picture(kind="GIF"), picture()[:60], b"<svg/>")

    assert (jpeg.name, jpeg.read_bytes()) == ("image-1.jpg", picture(kind="JPEG"))
    assert (gif.name, Image.open(gif).format) == ("image-2.png", "PNG")
    assert cut is svg is None


def test_a_large_image_is_scaled_down_and_a_heavy_one_compressed(tmp_path):
    Image.frombytes("RGB", (1100, 1100), random.Random(1).randbytes(3 * 1100**2)).save(noise := io.BytesIO(), "PNG")

    tall, heavy = fit(tmp_path, picture(size=(90, 9000)), noise.getvalue())

    assert Image.open(tall).size == (20, 2000)
    assert heavy.stat().st_size <= pictures.IMAGE_BYTES < noise.tell()


def test_there_is_room_for_only_so_many_images_and_pixels(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "MOST_PIXELS", 10_000)

    bomb, *others = fit(tmp_path, picture(size=(101, 100)), *[picture()] * 21)

    assert bomb is None
    assert [bool(each) for each in others] == [True] * 20 + [False]
