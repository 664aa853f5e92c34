"""Which runtimes can be run: those of the live workers in a cluster, else those installed here. Nothing is launched."""

from django.conf import settings

from employees.models import Host
from employees.runtimes.registry import CLIS, RUNTIMES, is_installed


def announced_runtimes() -> set[str]:
    """As the machines that run agents last reported. This is cheap enough for every page."""
    return {name for host in Host.objects.all() if host.is_alive for name in host.runtimes}


def available_runtimes() -> list[str]:
    if settings.JAW_CLUSTER:
        announced = announced_runtimes()
        return [name for name in RUNTIMES if name in announced]
    return [name for name, runtime in RUNTIMES.items() if is_installed(runtime)]


def default_runtime() -> str:
    available = available_runtimes()
    return next((cli for cli in CLIS if cli.name in available), CLIS[0]).name
