import pytest

from jaw_web.file_contents import file_name, file_response, unused_name
from tests.support.pictures import picture


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("../../etc/passwd", "passwd"),
        ("C:\\shots\\화면 1.png", "화면 1.png"),
        ("..", "file"),
        ("", "file"),
        ("two\nlines\0.txt", "two lines_.txt"),
        ("photo\u202egnp.exe", "photo_gnp.exe"),
        ("not \udcff UTF-8", "not _ UTF-8"),
        ("가" * 200 + ".png", "가" * 48 + ".png"),
    ],
    ids=ascii,
)
def test_any_name_becomes_one_plain_step_of_a_path(given, name):
    assert file_name(given) == name


def test_a_name_that_is_taken_in_any_case_gets_a_number():
    assert unused_name("Shot.PNG", {"shot.png", "shot-2.png"}) == "Shot-3.PNG"


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP"])
def test_a_raster_image_is_shown_as_what_it_is(kind):
    response = file_response("page.html", picture(kind=kind))

    assert response["Content-Type"] == f"image/{kind.lower()}"
    assert response["Content-Disposition"].startswith("inline")


@pytest.mark.parametrize("name", ["shot.png", "logo.svg", "page.html"])
def test_markup_is_only_ever_a_download(name):
    response = file_response(name, b"<svg onload='alert(1)'/>")

    assert response["Content-Type"] == "application/octet-stream"
    assert response["Content-Disposition"].startswith("attachment")
