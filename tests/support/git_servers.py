"""A bare repository behind real SSH or real HTTP, on loopback, with a login that the test makes."""

import asyncio
import base64
import os
import shlex
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import asyncssh
from anyio.from_thread import start_blocking_portal

from tests.support.programs import need

LOGIN = "dev:dummy-password"


async def _copy(reader, writer):
    while data := await reader.read(65536):
        writer.write(data)
    writer.write_eof()


@contextmanager
def over_ssh(bare):
    """Yields the URL, and the git settings with which OpenSSH's client gets in."""
    folder, (host_key, user_key) = bare.parent, (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))
    user_key.write_private_key(folder / "user-key")
    (folder / "user-key").chmod(0o600)

    async def serve(session):
        program, path = shlex.split(session.command)
        assert (program in ("git-upload-pack", "git-receive-pack"), path) == (True, str(bare))
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        git = await asyncio.create_subprocess_exec(program, path, env={"PATH": os.environ["PATH"]}, **pipes)
        sending = asyncio.create_task(_copy(session.stdin, git.stdin))
        await _copy(git.stdout, session.stdout)
        sending.cancel()
        session.exit(await git.wait())

    async def listen():
        admitted = asyncssh.import_authorized_keys(user_key.export_public_key().decode())
        keys = {"server_host_keys": [host_key], "authorized_client_keys": admitted}
        return await asyncssh.listen("127.0.0.1", 0, process_factory=serve, encoding=None, config=None, **keys)

    with start_blocking_portal() as portal:
        server = portal.call(listen)
        (folder / "known-hosts").write_text(f"[127.0.0.1]:{server.get_port()} {host_key.export_public_key().decode()}")
        client = f"{need('ssh')} -F none -i {folder}/user-key -o UserKnownHostsFile={folder}/known-hosts"
        try:
            yield f"ssh://dev@127.0.0.1:{server.get_port()}{bare}", {"core.sshCommand": client}
        finally:
            portal.call(server.close)


@contextmanager
def over_http(bare):
    class Backend(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] != f"Basic {base64.b64encode(LOGIN.encode()).decode()}":
                self.wfile.write(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
                return
            path, _, query = self.path.partition("?")
            env = {
                "PATH": os.environ["PATH"],
                "GIT_PROJECT_ROOT": str(bare.parent),
                "GIT_HTTP_EXPORT_ALL": "1",
                "REMOTE_USER": "dev",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True, check=True)
            with suppress(ConnectionError):
                self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer.stdout)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Backend) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        user, password = LOGIN.split(":")
        try:
            helper = f"!f() {{ echo username={user}; echo password={password}; }}; f"
            yield f"http://127.0.0.1:{server.server_port}/{bare.name}", {"credential.helper": helper}
        finally:
            server.shutdown()
