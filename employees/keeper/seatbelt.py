"""The same rules as a `sandbox-exec` profile for macOS. It has not been run on a Mac."""

from employees.keeper.daemon.wire import Rules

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


def sandbox_command(reading: Rules, writing: Rules) -> list[str]:
    """What goes before the confined command. Paths travel as parameters, so that none is read as profile text."""
    lines = list(PREAMBLE)
    paths: list[str] = []
    for operation, rules in (("file-read-data", reading), ("file-write*", writing)):
        for path in sorted(rules, key=len):  # the last rule that matches wins, so the nearest goes last
            lines.append(f'({"allow" if rules[path] else "deny"} {operation} (subpath (param "P{len(paths)}")))')
            paths.append(path)
    lines += ["(allow file-read-data (vnode-type DIRECTORY))", TERMINALS]
    parameters = [word for number, path in enumerate(paths) for word in ("-D", f"P{number}={path}")]
    return ["/usr/bin/sandbox-exec", *parameters, "-p", "\n".join(lines)]
