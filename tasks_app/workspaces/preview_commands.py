"""The commands that probably serve a project, judging by its files."""

import json
import re
from contextlib import suppress
from pathlib import Path

RUNNERS = {"pnpm-lock.yaml": "pnpm run", "yarn.lock": "yarn run", "bun.lock": "bun run", "bun.lockb": "bun run"}
SCRIPTS = ("dev", "start", "serve")
# Arguments reach only the last command of a script.
VITE = re.compile(r"(?<![\w-])vite(?![\w-])[^&|;]*$")
TAKES_A_PORT = re.compile(r"\b(astro|next|nuxt|nuxi|ng|parcel|webpack|vue-cli-service|docusaurus|gatsby)\b[^&|;]*$")
PYTHON_SERVERS = {"manage.py": "manage.py runserver $JAW_PORT", "mkdocs.yml": "-m mkdocs serve -a 127.0.0.1:$JAW_PORT"}
OTHER_SERVERS = {"bin/rails": "bin/rails server --port $JAW_PORT", "hugo.toml": "hugo server --port $JAW_PORT"}
PLAIN_FILES = "python3 -m http.server $JAW_PORT --bind 127.0.0.1"


def likely_previews(root: Path, setup: str = "") -> list[str]:
    installed_for = ".venv/bin/python" if ".venv" in setup else "python3"
    python = "uv run python" if (root / "uv.lock").is_file() else installed_for
    servers = {file: f"{python} {arguments}" for file, arguments in PYTHON_SERVERS.items()} | OTHER_SERVERS
    found = [*_node_server(root), *(command for file, command in servers.items() if (root / file).is_file())]
    return found or [PLAIN_FILES] * (root / "index.html").is_file()


def _node_server(root: Path) -> list[str]:
    scripts = _scripts(root / "package.json")
    if not (name := next(filter(scripts.__contains__, SCRIPTS), None)):
        return []
    runner = next((runner for file, runner in RUNNERS.items() if (root / file).is_file()), "npm run")
    passing = f"{runner} {name} --" if runner == "npm run" else f"{runner} {name}"
    if VITE.search(scripts[name]):
        return [f"{passing} --port $JAW_PORT --strictPort"]
    if TAKES_A_PORT.search(scripts[name]):
        return [f"{passing} --port $JAW_PORT"]
    return [f"PORT=$JAW_PORT {runner} {name}"]


def _scripts(manifest: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        if manifest.is_file():
            return {name: str(script) for name, script in json.loads(manifest.read_bytes())["scripts"].items()}
    return {}
