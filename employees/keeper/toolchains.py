"""What a run may read of the home folder unasked: toolchains, their settings, and what is on the PATH."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress

IN_HOME = (
    *(".nvm", ".fnm", ".volta", ".nodenv", ".bun", ".deno", ".npm-global", ".npm-packages", ".yarn", ".node_modules"),
    *(".pyenv", ".rye", ".pixi", ".conda", "miniconda3", "anaconda3", "miniforge3", "mambaforge", "micromamba"),
    *(".virtualenvs", ".poetry", ".local/pipx", ".local/bin", ".local/lib", ".local/include", ".local/libexec"),
    *(".rustup", ".cargo", "go/bin", "sdk", ".goenv", ".gvm", ".rbenv", ".rvm", ".gem", ".rubies"),
    *(".sdkman", ".jdks", ".jenv", ".gradle/jdks", ".gradle/init.d", ".m2/toolchains.xml", "Android/Sdk", ".dotnet"),
    *(".asdf", ".proto", ".nix-profile", ".linuxbrew", ".ghcup", ".opam", ".juliaup", ".swiftly", ".mix", "fvm"),
    *(".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".pip", ".condarc", ".gemrc", ".m2/settings.xml"),
    *(".tool-versions", ".nvmrc", ".node-version", ".python-version", ".ruby-version", ".asdfrc", ".editorconfig"),
    *(".gitignore", ".direnvrc", ".terminfo", ".fonts", ".cache/ms-playwright", ".cache/puppeteer"),
    # Instructions and skills, which the CLIs also take from each other's folders.
    *(".agents", ".claude/CLAUDE.md", ".claude/rules", ".claude/agents", ".claude/commands", ".claude/skills"),
    *(f"{cli}/skills" for cli in (".codex", ".gemini", ".config/opencode", ".copilot", ".grok", ".cursor", ".kiro")),
)
IN_CONFIG = (
    *("git/ignore", "git/attributes", "pip", "uv", "pypoetry/config.toml", "ruff", "pnpm/config.yaml", "nvm", "mise"),
    *("yarn/global", "go/env", "fontconfig", "direnv"),
)
IN_DATA = ("uv/python", "uv/tools", "pipx", "pypoetry", "pnpm", "fnm", "mise", "gem", "mamba", "fonts", "pdm")
IN_LIBRARY = (  # macOS
    *("Python", "pnpm", "Java", "Android", "Developer", "Fonts", "Caches/ms-playwright"),
    *("Preferences/.GlobalPreferences.plist", "Application Support/fnm", "Application Support/pip"),
    *("Application Support/go/env", "Application Support/pypoetry", "Application Support/pipx"),
)
# Each names a toolchain, or a file that one is set to read.
VARIABLES = (
    *("NVM_DIR", "FNM_DIR", "VOLTA_HOME", "BUN_INSTALL", "DENO_INSTALL", "NODE_PATH", "COREPACK_HOME"),
    *("PYENV_ROOT", "CONDA_PREFIX", "MAMBA_ROOT_PREFIX", "UV_PYTHON_INSTALL_DIR", "PYTHONPATH", "VIRTUAL_ENV"),
    *("RUSTUP_HOME", "GOROOT", "JAVA_HOME", "ANDROID_HOME", "DOTNET_ROOT", "GEM_HOME", "RBENV_ROOT", "SDKMAN_DIR"),
    *("ASDF_DATA_DIR", "MISE_DATA_DIR", "PLAYWRIGHT_BROWSERS_PATH", "PUPPETEER_CACHE_DIR", "LD_LIBRARY_PATH"),
    *("PIP_CONFIG_FILE", "UV_CONFIG_FILE", "NPM_CONFIG_USERCONFIG", "npm_config_userconfig", "PKG_CONFIG_PATH"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT"),
    *("GIT_SSL_CAINFO", "GOOGLE_APPLICATION_CREDENTIALS", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"),
)
BESIDE_BIN = ("lib", "lib64", "libexec", "include", "pyvenv.cfg")


def toolchains(env: Mapping[str, str], home: str) -> list[str]:
    """Those that this user has."""
    places = (
        (home, IN_HOME),
        (env.get("XDG_CONFIG_HOME") or f"{home}/.config", IN_CONFIG),
        (f"{home}/.local/share", IN_DATA),
        (env.get("XDG_DATA_HOME"), IN_DATA),
        (f"{home}/Library", IN_LIBRARY if sys.platform == "darwin" else ()),
    )
    known = [f"{place}/{name}" for place, names in places if place for name in names]
    named = [path for name in VARIABLES for path in env.get(name, "").split(os.pathsep) if path.startswith("/")]
    return list(filter(os.path.lexists, [*known, *named]))


def installation(folder: str, home: str) -> list[str]:
    """What the programs in a folder need around them, without the rest of a project that they may lie in."""
    packages, found, _ = f"{folder}/".partition("/node_modules/")
    if found:
        return [f"{packages}/node_modules"]
    prefix, name = os.path.split(folder)
    if name != "bin" or prefix == home:
        return [folder]
    beside = [*BESIDE_BIN, *([] if prefix == f"{home}/.local" else ["share"])]
    return [folder, *filter(os.path.lexists, (f"{prefix}/{name}" for name in beside))]


def links_in(folder: str) -> list[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        return [entry.path for entry in entries if entry.is_symlink()]
    return []
