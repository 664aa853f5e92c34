from django.urls import reverse

from jaw_web import limits
from tests.support.crew import Crew


def test_a_file_over_100_mb_is_downloaded_whole(shared_panel, repo):
    size = 101 * limits.MB
    crew = Crew(shared_panel, repo, "large", allow_bulk=True, approval=True)
    crew.seat("large-ann")
    task = crew.settled(crew.add(f"dd if=/dev/null of=big.bin bs=1 seek={size}"))
    url = reverse("task-download", args=["large", task["id"]])

    with shared_panel.logged_in().stream("GET", url, params={"path": "big.bin"}) as download:
        assert download.headers["Content-Length"] == str(size)
        assert sum(map(len, download.iter_bytes())) == size
