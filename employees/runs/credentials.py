"""Settings that keep git, npm and the like working in a confined run, without the user's credentials."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from employees.keeper.credentials import home_of
from employees.runtimes.files import read, write

# A value such as ${NPM_TOKEN} is no secret, and --env fills it in.
NPM_LOGIN = re.compile(r"^.*(_auth|_authToken|_password)\s*=\s*(?!\s|\"?\$\{).+$", re.MULTILINE)
NO_GIT_HELPERS = "[credential]\n\thelper =\n"


def npm_logins(env: Mapping[str, str]) -> list[Path]:
    """npm's settings, which are hidden only if they hold a login."""
    named = env.get("NPM_CONFIG_USERCONFIG") or env.get("npm_config_userconfig")
    settings = Path(named or home_of(env) / ".npmrc")
    return [settings] if NPM_LOGIN.search(read(settings)) else []


def withhold_credentials(env: Mapping[str, str], run_dir: Path, opened: Collection[Path]) -> dict[str, str]:
    """Changes to the environment from `run_environment`. `opened` are the paths that the user has named."""
    home, changes = home_of(env), {}
    if (home / ".netrc").exists() and home / ".netrc" not in opened:
        changes["NETRC"] = os.devnull
    for settings in set(npm_logins(env)) - set(opened):
        copy = str(write(run_dir / "npmrc", NPM_LOGIN.sub("", read(settings))))
        changes |= {"NPM_CONFIG_USERCONFIG": copy, "npm_config_userconfig": copy}
    if not {home / ".git-credentials", home / ".config/gh"} & set(opened):
        # A helper may ask a keyring or a daemon, which no rule on files reaches.
        with Path(env["GIT_CONFIG_GLOBAL"]).open("a") as config:
            config.write(NO_GIT_HELPERS)
    return changes
