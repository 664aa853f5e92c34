"""The panel's web server around an application that only sends a large download, to see how far it gets."""

import socket
import subprocess
import sys
import tempfile

import django
import httpx

from tests.support.programs import CHECKOUT

DOWNLOAD_MB = 100


def megabytes_sent_to_a_stalled_client(*, stock=False):
    with tempfile.TemporaryDirectory() as home, socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", __name__, str(listener.fileno()), "stock" if stock else "ours"]
        env = {"HOME": home, "DJANGO_SETTINGS_MODULE": "jaw_web.settings"}
        host, port = listener.getsockname()
        with subprocess.Popen(command, cwd=CHECKOUT, env=env, pass_fds=[listener.fileno()]) as server:
            try:
                with socket.create_connection((host, port), timeout=60) as stalled:
                    stalled.sendall(b"GET /download HTTP/1.1\r\nHost: test\r\n\r\n")
                    assert stalled.recv(12) == b"HTTP/1.1 200"
                    # A download that never waits for its client has ended before the server turns to this request.
                    return int(httpx.get(f"http://{host}:{port}/sent", trust_env=False, timeout=60).text)
            finally:
                server.kill()


class Download:
    sent = 0

    async def __call__(self, scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": []})
        while scope["path"] == "/download" and self.sent < DOWNLOAD_MB:
            await send({"type": "http.response.body", "body": bytes(2**20), "more_body": True})
            self.sent += 1
        await send({"type": "http.response.body", "body": b"%d" % self.sent})


def serve(descriptor, kind):
    django.setup()
    from jaw_web.server import web

    web.application = Download()
    if kind == "stock":
        web.PacedServer = web.Server
    web.run(socket.socket(fileno=int(descriptor)), lambda: None)


if __name__ == "__main__":
    serve(*sys.argv[1:])
