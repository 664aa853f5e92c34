"""The environment that a run, a set-up command or a check starts with."""

import hashlib
import os
import re
import shlex
import sys
import tempfile
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import urlsplit

import jaw_web
from employees.keeper.credentials import home_of
from jaw_web.folders import delete
from jaw_web.phrase import Phrase

PANEL_PREFIXES = ("JAW_", "JIKIME_", "DJANGO_", "CELERY_")
PANEL_PROCESS = re.compile(
    r"VIRTUAL_ENV(_PROMPT)?|_OLD_VIRTUAL_\w+|PYTHON(HOME|PATH)|__PYVENV_LAUNCHER__|UV_PROJECT_ENVIRONMENT"
    r"|RUN_MAIN|_|(OLD)?PWD|TMUX(_PANE)?|GPG_AGENT_INFO"
    r"|DIRENV_(DIFF|DIR|FILE|WATCHES)|__MISE_\w+"  # a shell's record of what these have set, secrets included
    r"|GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES)|NAMESPACE|PREFIX|GRAFT_FILE"
    r"|SHALLOW_FILE|QUARANTINE_PATH|(AUTHOR|COMMITTER)_DATE|CONFIG(_PARAMETERS|_COUNT|_KEY_\d+|_VALUE_\d+)?)"
)
SECRET_NAME = re.compile(
    r"SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|TOKEN(?!IZER|S)|(API|ACCESS|PRIVATE)KEY|WEBHOOK|CONNECTION_?STRING"
    r"|(^|_)(KEYS?|PASS|PWD|PAT|AUTH|AUTHORIZATION|BEARER|JWT|DSN|COOKIES?)(_|$)|^(OP|BW)_SESSION",
    re.IGNORECASE,
)
URL_WITH_PASSWORD = re.compile(r"://[^/\s:@]*:[^/\s@]+@")

# uv and pnpm hard-link from their caches, so a shared one would let a run alter the user's own installs.
CACHES = {
    "XDG_CACHE_HOME": "xdg",
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "uv",
    "UV_TOOL_DIR": "uv-tools",
    "npm_config_cache": "npm",
    # npm 11 warns of the older name in every command. Only on macOS does an older node-gyp ignore XDG_CACHE_HOME.
    "npm_config_devdir" if sys.platform == "darwin" else "npm_package_config_node_gyp_devdir": "node-gyp",
    "pnpm_config_store_dir": "pnpm",
    "PNPM_HOME": "pnpm-home",  # before version 11, its store is here
    "YARN_CACHE_FOLDER": "yarn",
    "YARN_GLOBAL_FOLDER": "yarn-global",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "GOCACHE": "go-build",
    "GOMODCACHE": "go-mod",
    "NUGET_PACKAGES": "nuget",
    "CHROME_CONFIG_HOME": "chromium",  # it does not start without a place for crash reports
}

# Briefs and skills that were written for these programs call them by name. Their other commands, such as a project's
# hooks, still go to the user's own copy, further along the PATH.
ALIASES = {"jikime": "team|template", "cli-jaw": "dispatch|employee"}
ALIAS = """#!/bin/sh
case $1 in {commands}|help|-h|--help|--json|'') exec {jaw} "$@";; esac
IFS=:; set -f; passed=
for folder in $PATH; do
    if [ "$folder/{name}" -ef "$0" ]; then passed=1
    elif [ "$passed" ] && [ -x "$folder/{name}" ]; then exec "$folder/{name}" "$@"; fi
done
echo "{name} is not installed. Jaw Web answers only to: {name} {commands}" >&2
exit 127
"""

LONGEST_TMPDIR_BYTES = 50  # a socket's whole path must fit in 108 bytes (104 on macOS), and tools add up to 50

GIT_DEFAULTS = b"[user]\n\tname = Jaw Web\n\temail = jaw@localhost\n"
GIT_OVERRIDES = b"[commit]\n\tgpgSign = false\n[tag]\n\tgpgSign = false\n\tforceSignAnnotated = false\n"
RELATIVE_INCLUDE = re.compile(rb'^(\s*\[include[^\n]*\]\s*(?:[#;][^\n]*\s*)*path\s*=\s*)(?="?[^\s"/~%])', re.I | re.M)

MISSING = re.compile(r"^.*(?:no such file|nonexistent|ENOENT|not found).*$", re.IGNORECASE | re.MULTILINE)
DENIAL = re.compile(r"permission denied|operation not permitted|read-only file system|\bE(ACCES|PERM|ROFS)\b", re.I)


def run_environment(
    *, inherited: Mapping[str, str], keep: Iterable[str], cache_dir: Path, run_dir: Path, tool_dir: Path
) -> dict[str, str]:
    """The run must be able to write `cache_dir` and `run_dir`, which are made here, and to read `tool_dir`."""
    patterns = tuple(keep)
    env = {name: value for name, value in inherited.items() if _passes(name, value, patterns)}
    cache_dir.mkdir(parents=True, exist_ok=True)
    run_dir.mkdir(parents=True, exist_ok=True)
    temp = str(_temp_folder(run_dir))
    own: dict[str, str] = {
        **{name: str(cache_dir / folder) for name, folder in CACHES.items()},
        "PATH": os.pathsep.join([str(tool_dir), *_search_path(inherited)]),
        "TMPDIR": temp,
        "TMP": temp,
        "TEMP": temp,
        "GIT_CONFIG_GLOBAL": str(_copy_git_config(inherited, run_dir)),
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_EDITOR": "true",
    }
    replaced = {name.upper() for name in own}  # npm reads its variables in either case
    return _installed_browsers(inherited) | {name: env[name] for name in env if name.upper() not in replaced} | own


def past_the_proxy(env: Mapping[str, str], panel_url: str) -> dict[str, str]:
    """Changes that keep calls to the panel, which carry the run's token, and to the run's own servers from a proxy."""
    if not any(value and name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name, value in env.items()):
        return {}
    listed = [host.strip() for name in ("no_proxy", "NO_PROXY") for host in env.get(name, "").split(",")]
    hosts = dict.fromkeys(filter(None, [*listed, urlsplit(panel_url).hostname, "localhost", "127.0.0.1"]))
    return dict.fromkeys(("no_proxy", "NO_PROXY"), "*" if "*" in hosts else ",".join(hosts))


def remove_run_dir(run_dir: Path) -> None:
    """Delete a finished run's temporary files."""
    with suppress(OSError):
        _short_link(run_dir).unlink()
    with suppress(OSError):
        delete(run_dir)


def install_jaw_shim(tool_dir: Path) -> Path:
    """Write a `jaw` that runs this very installation, whatever Python or modules the run has around it."""
    root = str(Path(jaw_web.__file__).resolve().parents[1])
    code = (
        f"import sys; sys.argv[0] = 'jaw'; {root!r} in sys.path or sys.path.insert(0, {root!r}); "
        "from jaw_web.cli.main import main; sys.exit(main())"
    )
    # -E and -P rather than -I, which would lose an installation made with `pip install --user`.
    script = f'#!/bin/sh\nexec {shlex.join([sys.executable, "-E", "-P", "-c", code])} "$@"\n'
    tool_dir.mkdir(parents=True, exist_ok=True)
    for name, commands in ALIASES.items():
        jaw = shlex.quote(str(tool_dir / "jaw"))
        _write_program(tool_dir / name, ALIAS.format(name=name, commands=commands, jaw=jaw))
    return _write_program(tool_dir / "jaw", script)


def _write_program(path: Path, script: str) -> Path:
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:  # a live run may be calling the old one
        draft.write(os.fsencode(script))
        os.fchmod(draft.fileno(), 0o755)
    return Path(draft.name).replace(path)


def denial_hint(text: str) -> str:
    if not DENIAL.search(text) and not _misses_what_exists(text):
        return ""
    return Phrase(
        "The output shows a denial or a missing file, which may be the confinement. The team's settings can allow "
        "a writable folder, a readable path, a socket or an environment variable."
    )


def _misses_what_exists(text: str) -> bool:
    """In a run's own view of the files, what is hidden is simply not there."""
    paths = (path for line in MISSING.findall(text) for path in re.findall(r"/[^\s:'\"`]+", line))
    hiding = (f"{Path.home()}/", "/tmp/", "/run/", "/var/run/")
    return any(path.startswith(hiding) and os.path.lexists(path) for path in paths)


def _passes(name: str, value: str, keep: tuple[str, ...]) -> bool:
    if name.upper().startswith("JAW_"):
        return False
    if any(fnmatchcase(name, pattern) for pattern in keep):
        return True
    panels_own = name.startswith(PANEL_PREFIXES) or PANEL_PROCESS.fullmatch(name)
    return not (panels_own or SECRET_NAME.search(name) or URL_WITH_PASSWORD.search(value))


def _search_path(inherited: Mapping[str, str]) -> list[str]:
    """PATH less the panel's virtualenv, and less relative entries, through which a worktree could pose as a CLI."""
    virtualenvs = [inherited.get("VIRTUAL_ENV"), sys.prefix if sys.prefix != sys.base_prefix else None]
    dropped = {Path(virtualenv, "bin") for virtualenv in virtualenvs if virtualenv}
    folders = (inherited.get("PATH") or os.defpath).split(os.pathsep)
    return [folder for folder in folders if folder.startswith("/") and Path(folder) not in dropped]


def _installed_browsers(inherited: Mapping[str, str]) -> dict[str, str]:
    """Playwright looks for its browsers in the cache folder, and the member's own has none."""
    browsers = Path(inherited.get("XDG_CACHE_HOME") or home_of(inherited) / ".cache", "ms-playwright")
    return {"PLAYWRIGHT_BROWSERS_PATH": str(browsers)} if browsers.is_dir() else {}


def _temp_folder(run_dir: Path) -> Path:
    folder = run_dir / "tmp"
    folder.mkdir(mode=0o700, exist_ok=True)
    if len(os.fsencode(folder)) > LONGEST_TMPDIR_BYTES:
        link = _short_link(run_dir)
        with suppress(OSError):
            link.parent.mkdir(mode=0o700, exist_ok=True)
            if link.parent.lstat().st_uid == os.getuid():
                link.unlink(missing_ok=True)
                link.symlink_to(folder)
                return link
    return folder


def _short_link(run_dir: Path) -> Path:
    return Path(f"/tmp/jaw-{os.getuid()}", hashlib.sha256(os.fsencode(run_dir)).hexdigest()[:16])


def _copy_git_config(inherited: Mapping[str, str], run_dir: Path) -> Path:
    """A copy, because the original turns unreadable to a confined run if it is replaced meanwhile."""
    home = home_of(inherited)
    sources = [Path(inherited.get("XDG_CONFIG_HOME") or home / ".config", "git/config"), home / ".gitconfig"]
    if "GIT_CONFIG_GLOBAL" in inherited:
        sources = [Path(inherited["GIT_CONFIG_GLOBAL"])]
    copy = run_dir / "gitconfig"
    copy.unlink(missing_ok=True)  # never write through a link that a run left here
    copy.write_bytes(b"\n".join([GIT_DEFAULTS, *map(portable_git_config, sources), GIT_OVERRIDES]))
    return copy


def portable_git_config(source: Path) -> bytes:
    try:
        text = source.read_bytes().removeprefix(BOM_UTF8)
    except OSError:
        return b""
    folder = re.sub(rb'["\\]', rb"\\\g<0>", os.fsencode(source.parent))
    return RELATIVE_INCLUDE.sub(lambda match: b'%s"%s/"' % (match[1], folder), text)
