"""Settings that keep git and the package managers working in a confined run, without the user's credentials."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from employees.keeper.credentials import home_of
from employees.runs.environment import portable_git_config
from employees.runtimes.files import read, real_folder, remove, write

# A value such as ${NPM_TOKEN} is no secret, and --env fills it in.
NPM_LOGIN = re.compile(r"^.*(_auth|_authToken|_password)\s*=\s*(?!\s|\"?\$\{).+$", re.MULTILINE)
IN_URL = r"(?<=://)[^/\s:@]*:[^/\s@]+@|(?<=https://)[\w-]{20,}@"
SECRET_KEY = r"[^\s=\[]*(token|pass(word|phrase)?|secret|key|AuthIdent|_auth|extraheader)"
LOGIN = re.compile(
    rf"^[ \t]*{SECRET_KEY}\"?([ \t]*[=:][ \t]*|[ \t]+)(?![\s=:]|[\"']?\$\{{).+$|{IN_URL}"
    r"|<(password|passphrase|value)>(?!\$\{)[^<]*</\w+>",
    re.MULTILINE | re.IGNORECASE,
)
GIT_LOGIN = re.compile(
    rf"^[ \t]*[\w-]*(token|pass(word)?|secret|api-?key|extraheader)[ \t]*=.*$|{IN_URL}",
    re.MULTILINE | re.IGNORECASE,
)
GIT_HELPER = re.compile(r"^[ \t]*helper[ \t]*=.*password=.*(?<!\\)$", re.MULTILINE | re.IGNORECASE)
GIT_INCLUDE = re.compile(
    r"^([ \t]*(?:\[include[^\n]*\][ \t]*)?path[ \t]*=[ \t]*)([^#;\n]+)", re.MULTILINE | re.IGNORECASE
)
GIT_FILE = re.compile(
    r"^[ \t]*(?:excludesfile|attributesfile|template|sslcainfo)[ \t]*=([^#;\n]+)", re.MULTILINE | re.I
)
DEEPEST_INCLUDE = 4
NO_GIT_HELPERS = "[credential]\n\thelper =\n"


@dataclass
class Withheld:
    """What a confined run gets in place of the user's own settings."""

    env: dict[str, str] = field(default_factory=dict)
    logins: list[Path] = field(default_factory=list)  # files that hold one
    stand_ins: dict[Path, Path] = field(default_factory=dict)  # their copies without it
    needed: list[Path] = field(default_factory=list)


class Withholding:
    """`env` is from `run_environment`, and `opened` are the paths that the user has named."""

    def __init__(self, env: Mapping[str, str], run_dir: Path, cache_dir: Path, opened: Collection[Path]) -> None:
        self._env, self._run_dir, self._cache_dir, self._opened = env, run_dir, cache_dir, set(opened)
        self._home = home_of(env)
        self._result = Withheld()
        self._has_git_helpers = bool({self._home / ".git-credentials", self._home / ".config/gh"} & self._opened)

    def apply(self) -> Withheld:
        if (self._home / ".netrc").exists() and self._home / ".netrc" not in self._opened:
            self._result.env["NETRC"] = os.devnull
        self._git()
        self._npm_and_yarn()
        self._maven()
        self._own_store("CARGO_HOME", ".cargo", ("config.toml", "config"), ("credentials.toml", "bin"))
        self._own_store("GRADLE_USER_HOME", ".gradle", ("gradle.properties", "init.gradle"), ("init.d",))
        self._result.env["GOPATH"] = str(self._cache_dir / "go")
        self._result.env["MISE_STATE_DIR"] = str(self._cache_dir / "mise-state")
        if "WORKON_HOME" not in self._env:
            self._result.env["WORKON_HOME"] = str(self._cache_dir / "virtualenvs")  # pipenv's
        users_data = Path(self._env.get("XDG_DATA_HOME") or self._home / ".local/share")
        if "UV_PYTHON_INSTALL_DIR" not in self._env and not (users_data / "uv/python").is_dir():
            self._result.env["UV_PYTHON_INSTALL_DIR"] = str(self._cache_dir / "uv-python")  # so that it can fetch one
        return self._result

    def _without_logins(self, settings: Path, login: re.Pattern[str] = LOGIN) -> Path | None:
        """A copy, if the file holds a login that the run may not have."""
        if settings in self._opened or not login.search(text := read(settings)):
            return None
        copy = write(self._run_dir / f"{len(self._result.logins)}-{settings.name}", login.sub("", text))
        self._result.logins.append(settings)
        self._result.stand_ins[settings] = copy
        return copy

    def _npm_and_yarn(self) -> None:
        named = self._env.get("NPM_CONFIG_USERCONFIG") or self._env.get("npm_config_userconfig")
        if copy := self._without_logins(Path(named or self._home / ".npmrc"), NPM_LOGIN):
            self._result.env |= {"NPM_CONFIG_USERCONFIG": str(copy), "npm_config_userconfig": str(copy)}
        for name in (".yarnrc", ".yarnrc.yml"):
            self._without_logins(self._home / name)

    def _maven(self) -> None:
        own = self._cache_dir / "maven"
        options = {"MAVEN_OPTS": f"-Dmaven.repo.local={own}/repository"}
        if copy := self._without_logins(self._home / ".m2/settings.xml"):
            options["MAVEN_ARGS"] = f"--settings={copy}"
        self._result.env["MAVEN_USER_HOME"] = str(own)
        self._result.env |= {name: f"{self._env.get(name, '')} {value}".strip() for name, value in options.items()}

    def _own_store(self, variable: str, default: str, settings: tuple[str, ...], linked: tuple[str, ...]) -> None:
        """These tools keep their packages with their settings, so the member's own folder gets those too."""
        users = Path(self._env.get(variable) or self._home / default)
        own = self._cache_dir / default.lstrip(".")
        self._result.env[variable] = str(own)
        if not users.is_dir():
            return
        real_folder(own)
        for name in (*settings, *linked):
            remove(own / name)
        for name in settings:
            if text := read(users / name):
                write(own / name, read(copy) if (copy := self._without_logins(users / name)) else text)
        for name in linked:
            if users / name in self._opened or (users / name).is_dir():
                (own / name).symlink_to(users / name)

    def _git(self) -> None:
        config = Path(self._env["GIT_CONFIG_GLOBAL"])
        text = self._git_settings(config.read_text(errors="surrogateescape"), "gitconfig")
        if not self._has_git_helpers:
            text += NO_GIT_HELPERS  # a helper may ask a keyring or a daemon, which no rule on files reaches
        config.write_text(text, errors="surrogateescape")

    def _git_settings(self, text: str, name: str) -> str:
        """The files that it includes are hidden too, so it is pointed at copies of them."""

        def include_copy(match: re.Match[str]) -> str:
            source, own_name = self._git_path(match[2]), f"{name}-{match.start()}"
            if not source.is_absolute() or not source.is_file() or name.count("-") >= DEEPEST_INCLUDE:
                return match[0]
            included = portable_git_config(source).decode(errors="surrogateescape")
            copy = self._run_dir / own_name
            copy.write_text(self._git_settings(included, own_name), errors="surrogateescape")
            quoted = re.sub(r'["\\]', r"\\\g<0>", str(copy))
            return f'{match[1]}"{quoted}"'

        self._result.needed += filter(Path.is_absolute, map(self._git_path, GIT_FILE.findall(text)))
        if not {self._home / ".gitconfig", self._home / ".config/git/config"} & self._opened:
            text = GIT_LOGIN.sub("", text if self._has_git_helpers else GIT_HELPER.sub("", text))
        return GIT_INCLUDE.sub(include_copy, text)

    def _git_path(self, value: str) -> Path:
        path = value.strip().replace('"', "")
        return self._home / path[2:] if path.startswith("~/") else Path(path)


def holds_git_login(config: Path) -> bool:
    return bool(GIT_LOGIN.search(read(config)))
