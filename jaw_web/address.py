"""The panel's addresses."""

from django.conf import settings

from jaw_web import environment, home

_listening_at: str | None = None


def announce(host: str, port: int) -> None:
    """Record where this process listens: for its own runs, and in the data folder for the `jaw` command."""
    global _listening_at
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    _listening_at = f"http://{bracketed(reachable)}:{port}"
    home.write(home.BOSS_TOKEN_FILE, settings.JAW_BOSS_TOKEN)
    home.write(home.PANEL_URL_FILE, _listening_at)


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def panel_url() -> str:
    """Where programs on this machine reach the panel. A run gets it as JAW_URL."""
    return (
        _listening_at
        or environment.origin("JAW_URL")
        or settings.JAW_PUBLIC_URL
        or home.read_panel_url()
        or f"http://127.0.0.1:{home.DEFAULT_PORT}"
    )


def public_url() -> str:
    """Where people reach the panel: the start of any link that is meant for a browser."""
    return settings.JAW_PUBLIC_URL or panel_url()
