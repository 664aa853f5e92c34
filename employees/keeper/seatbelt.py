"""The same rules as a `sandbox-exec` profile for macOS. It has not been run on a Mac."""

from employees.keeper.job import Confinement
from employees.keeper.rules import Access

PREAMBLE = (
    "(version 1)",
    "(allow default)",
    "(deny signal)",
    "(allow signal (target same-sandbox))",
    # These give out another process's environment, such as the panel's.
    "(deny process-info-pidinfo)",
    "(allow process-info-pidinfo (target same-sandbox))",
    '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
)
TERMINALS = '(allow file-write* (regex #"^/dev/(ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))'
NO_SOCKETS = '(deny network-outbound (remote unix-socket (path-regex #"^/")))'
# How the names start of what Claude, Codex and Grok write to renew a login.
LOGIN_FILES = (".credentials.json", ".oauth_refresh.lock", ".storage-write.lock", "auth.json", ".auth-")
SYSTEM_SOCKETS = ("/private/var/run/mDNSResponder", "/private/var/run/syslog")


def sandbox_command(confinement: Confinement, access: Access) -> list[str]:
    """What goes before the confined command. Paths travel as parameters, so that none is read as profile text."""
    paths: list[str] = []

    def beneath(path: str, match: str = "subpath") -> str:
        paths.append(path)
        return f'({match} (param "P{len(paths) - 1}"))'

    reading, writing = access.with_system()
    writing |= dict.fromkeys(access.resolver.each(confinement.settings), False)
    lines = list(PREAMBLE)
    for operation, rules in (("file-read-data", reading), ("file-write*", writing)):
        # The last rule that matches wins, so the nearest goes last.
        lines += [
            f"({'allow' if rules[path] else 'deny'} {operation} {beneath(path)})" for path in sorted(rules, key=len)
        ]
    for start in (f"{folder}/{name}" for folder in access.login_folders for name in LOGIN_FILES):
        lines.append(f"(allow file-read-data file-write* {beneath(start, 'prefix')})")
    own = [path for path, allowed in access.writing.items() if allowed]
    lines += ["(allow file-read-data (vnode-type DIRECTORY))", TERMINALS, NO_SOCKETS]
    for path in (*SYSTEM_SOCKETS, *access.sockets, *own):
        lines.append(f"(allow network-outbound (remote unix-socket {beneath(path)}))")
    parameters = [word for number, path in enumerate(paths) for word in ("-D", f"P{number}={path}")]
    return ["/usr/bin/sandbox-exec", *parameters, "-p", "\n".join(lines)]
