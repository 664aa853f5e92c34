"""The well-known places where a user's credentials lie."""

import sys
from collections.abc import Mapping
from pathlib import Path

IN_HOME = (
    *(".ssh", ".gnupg", ".password-store", ".local/share/keyrings", ".local/share/kwalletd", ".vault-token"),
    *(".netrc", ".git-credentials", ".git-credential-cache", ".gcm", ".subversion/auth"),
    *(".aws", ".azure", ".oci", ".boto", ".s3cfg", ".kube", ".docker/config.json", ".databrickscfg"),
    *(".terraformrc", ".terraform.d/credentials.tfrc.json", ".pulumi/credentials.json", ".fly/config.yml"),
    *(".wrangler/config", ".local/share/com.vercel.cli", ".pgpass", ".my.cnf", ".mylogin.cnf"),
    *(".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".local/share/gem/credentials"),
    *(".cache/huggingface/token", ".cache/huggingface/stored_tokens", ".mozilla"),
)
IN_LIBRARY = (  # macOS
    *("Keychains", "Cookies", "Safari", "Mail", "Messages", "Containers", "Group Containers"),
    *("Preferences/netlify", "Preferences/.wrangler", "Preferences/helm/registry"),
    *(
        f"Application Support/{name}"
        for name in (
            *("Google/Chrome", "Chromium", "Firefox", "BraveSoftware", "Microsoft Edge", "Arc", "1Password"),
            *("com.vercel.cli", "doctl", "glab-cli", "pypoetry/auth.toml", "sops/age", "Slack", "Claude"),
        )
    ),
)
IN_CONFIG = (
    *("git/credentials", "gh", "hub", "glab-cli", "github-copilot"),
    *("gcloud", "doctl", "hcloud", "netlify", ".wrangler/config", "rclone", "containers/auth.json"),
    *("helm/registry", "op", "sops/age", "pypoetry/auth.toml", "google-chrome", "chromium"),
)
VARIABLES = ("GH_CONFIG_DIR", "GLAB_CONFIG_DIR", "CLOUDSDK_CONFIG", "AZURE_CONFIG_DIR", "KUBECONFIG", "GNUPGHOME")


def home_of(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())


def credential_stores(env: Mapping[str, str]) -> list[Path]:
    home = home_of(env)
    configs = {home / ".config", Path(env.get("XDG_CONFIG_HOME") or home / ".config")}
    moved = [Path(path) for name in VARIABLES for path in env.get(name, "").split(":") if path.startswith("/")]
    in_home = [*IN_HOME, *(f"Library/{name}" for name in IN_LIBRARY if sys.platform == "darwin")]
    return [*(home / name for name in in_home), *(config / name for config in configs for name in IN_CONFIG), *moved]
