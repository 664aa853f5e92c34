"""A package registry on loopback, for npm and pip, that counts downloads. Its packages are made up on the spot."""

import base64
import hashlib
import io
import json
import random
import tarfile
import threading
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Registry:
    def __init__(self):
        self.downloads = Counter()
        self._files, self._pages = {}, {}
        registry = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_GET(self):
                if body := registry._files.get(self.path):
                    registry.downloads[self.path] += self.command == "GET"
                    headers = {"Cache-Control": "max-age=365000000, immutable, public"}  # as npmjs and PyPI send
                else:
                    body, headers = registry._pages.get(self.path, b""), {"Content-Type": "text/html"}
                self.send_response(200 if body else 404)
                for name, value in (headers | {"Content-Length": str(len(body))}).items():
                    self.send_header(name, value)
                self.end_headers()
                if self.command == "GET":
                    self.wfile.write(body)

            def do_HEAD(self):
                self.do_GET()

            def log_message(self, *args):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def npm_project(self, packages, *, files=1, file_bytes=100):
        """Publish that many packages, and return the files of a project that needs them all."""
        locked = {}
        for name in (f"package{number}" for number in range(packages)):
            contents = {f"lib{n // 10}/part{n}.js": _source("//", file_bytes) for n in range(files)}
            contents |= {
                "package.json": json.dumps({"name": name, "version": "1.0.0"}),
                "index.js": "exports.ok = true\n",
            }
            self._files[path := f"/{name}/-/{name}-1.0.0.tgz"] = archive = _tarball(contents)
            integrity = f"sha512-{base64.b64encode(hashlib.sha512(archive).digest()).decode()}"
            locked[name] = {"version": "1.0.0", "resolved": self.url + path, "integrity": integrity}
        manifest = {"name": "app", "version": "1.0.0", "dependencies": dict.fromkeys(locked, "1.0.0")}
        entries = {"": manifest} | {f"node_modules/{name}": entry for name, entry in locked.items()}
        return {
            "package.json": json.dumps(manifest),
            "package-lock.json": json.dumps({"name": "app", "lockfileVersion": 3, "packages": entries}),
            ".npmrc": f"registry={self.url}/\naudit=false\nfund=false\nupdate-notifier=false\n",
            ".gitignore": "node_modules/\n",
        }

    def pip_project(self, packages, *, files=1, file_bytes=100):
        """The same for pip."""
        names = [f"package{number}" for number in range(packages)]
        for name in names:
            contents = {f"{name}/part{n}.py": _source("#", file_bytes) for n in range(files)}
            contents |= {
                f"{name}/__init__.py": "ok = True\n",
                f"{name}-1.0.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
                f"{name}-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
                f"{name}-1.0.dist-info/RECORD": "",
            }
            self._files[path := f"/files/{name}-1.0-py3-none-any.whl"] = _wheel(contents)
            self._pages[f"/simple/{name}/"] = f'<a href="{path}">{path.rpartition("/")[2]}</a>'.encode()
        options = [f"--index-url {self.url}/simple/", "--trusted-host 127.0.0.1"]  # pip caches only what it trusts
        return {"requirements.txt": "\n".join([*options, *names, ""]), ".gitignore": ".venv/\n__pycache__/\n"}


def _source(comment, size):
    """It packs to about a quarter of its size, as code does."""
    return f"{comment} {random.randbytes(size // 4).hex() * 2}\n"


def _tarball(contents):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz", compresslevel=1) as archive:
        for path, text in contents.items():
            entry = tarfile.TarInfo(f"package/{path}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def _wheel(contents):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, text in contents.items():
            archive.writestr(path, text)
    return packed.getvalue()
