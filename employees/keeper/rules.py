"""Turn a `Confinement` into tables of resolved paths that any system can enforce."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from employees.keeper.credentials import credential_stores, home_of
from employees.keeper.daemon.wire import WRITABLE, Mount, Rules
from employees.keeper.job import Confinement
from employees.keeper.places import Resolver, is_within, nearest, parent
from employees.keeper.replacing import replacing_mounts
from employees.keeper.toolchains import installation, links_in, toolchains

DEVICES = tuple(f"/dev/{name}" for name in ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts"))
TEMPORARY = ("/tmp", "/var/tmp", "/dev/shm", *(["/var/folders"] if sys.platform == "darwin" else []))
ALWAYS_WRITABLE = tuple(map(Path, (*TEMPORARY, *DEVICES)))
RUNNING = "/run"  # where services keep their sockets
# Through these, programs look up hosts and users.
NAME_SERVICES = ("/run/nscd", "/run/systemd/resolve", "/run/systemd/userdb", "/var/lib/sss/pipes")
SYSTEM_IN_RUNNING = ("/run/current-system", "/run/booted-system", "/run/opengl-driver", "/run/host")  # NixOS, toolbox


@dataclass(frozen=True)
class Access:
    """The tables leave out the temporary folders and the devices, which depend on the means."""

    reading: Rules
    writing: Rules
    home: str
    temporary: list[str]
    sockets: list[str]
    login_folders: list[str]
    replacing: list[Mount]
    resolver: Resolver

    def with_system(self) -> tuple[Rules, Rules]:
        """The whole tables, for reading and for writing."""
        system = dict.fromkeys([*self.temporary, *DEVICES], True)
        if sys.platform != "linux":
            return system | self.reading, system | self.writing
        # Chromium's own sandbox writes /proc/self/uid_map. For root, /proc would be the kernel's settings too.
        return {"/dev": False} | system | self.reading, {"/proc": os.geteuid() != 0} | system | self.writing


def access_rules(confinement: Confinement, env: Mapping[str, str], program: str = "") -> Access:
    resolve = Resolver()
    home, temporary = resolve(home_of(env)), resolve.each(TEMPORARY)
    private = [path for path in resolve.each([home, "/run/user", env.get("XDG_RUNTIME_DIR") or home]) if path != "/"]
    credentials = resolve.each(_credentials(confinement, env))
    hidden, protected = resolve.each(confinement.hidden), resolve.each(confinement.protected)
    asked = [*confinement.writable, *([Path(env["TMPDIR"])] if env.get("TMPDIR") else [])]
    own, shared = resolve.each(asked), resolve.each(confinement.shared)
    closed = [*credentials, *hidden, *protected]
    open_to_runs = _table((temporary, True), (["/", *private, *protected], False), (own, True))

    def trusted(paths: Iterable[Path]) -> list[str]:
        return resolve.each(path for path in paths if not _may_be_planted(path, confinement, open_to_runs, closed))

    writable, readable = [*shared, *trusted(asked)], trusted([*confinement.readable, *confinement.stand_ins.values()])
    sockets = [*trusted(confinement.sockets), *resolve.each(filter(os.path.exists, NAME_SERVICES))]
    veiled, secret = [*private, *temporary, RUNNING], [*credentials, *hidden]
    wanted = [
        *protected,
        *trusted(confinement.needed),
        *resolve.each([*toolchains(env, home), *_system_files(resolve)]),
        *_programs(env, program, resolve, home, veiled, own),
    ]
    replaced = [str(each.folder) for each in confinement.replacements]
    kept = resolve.each(path for each in confinement.replacements for path in each.kept)
    wanted = [*(path for path in wanted if not is_within(path, replaced)), *kept]
    veiled += replaced
    needed = [path for path in set(wanted) - set(veiled) if is_within(path, veiled) and not is_within(path, secret)]
    replacing = replacing_mounts(confinement.replacements)
    # Landlock's rule for a folder does not follow an entry of it that is mounted elsewhere.
    writable += [resolve(source) for kind, _, source in replacing if kind == WRITABLE]
    # Later entries win: credentials can be opened by name, and the job's own closed paths cannot.
    closed_by_default = [*private, *credentials]
    reading = _table(
        (["/", *needed], True),
        (closed_by_default, False),
        (readable + writable + sockets, True),
        (hidden + replaced, False),
    )
    writing = _table((["/", *closed_by_default], False), (writable, True), (hidden + protected + replaced, False))
    login_folders = resolve.each(confinement.login_folders)
    return Access(reading, writing, home, temporary, sockets, login_folders, replacing, resolve)


def _system_files(resolve: Resolver) -> list[str]:
    # The whole folder, since the file is replaced when the network changes.
    name_servers = resolve("/etc/resolv.conf")
    return [name_servers, parent(name_servers), *filter(os.path.exists, SYSTEM_IN_RUNNING)]


def _programs(
    env: Mapping[str, str], program: str, resolve: Resolver, home: str, veiled: list[str], own: list[str]
) -> Iterator[str]:
    """The folders on the PATH, and the installations to which their links lead."""
    search_path = resolve.each(folder for folder in env.get("PATH", "").split(os.pathsep) if folder.startswith("/"))
    folders = {folder for folder in search_path if is_within(folder, veiled)}
    # Of the system's many links, only those that users point into their homes are worth the look.
    linking = [folder for folder in {*folders, "/usr/local/bin"} & {*search_path} if not is_within(folder, own)]
    programs = [*(link for folder in linking for link in links_in(folder)), *[program] * program.startswith("/")]
    for file in resolve.each(programs):
        if is_within(file, veiled) and os.path.isfile(file):  # noqa: PTH113
            yield file
            folders.add(parent(file))
    for folder in folders:
        yield from resolve.each(installation(folder, home))


def _credentials(confinement: Confinement, env: Mapping[str, str]) -> list[Path]:
    home = home_of(env)
    named = {*confinement.readable, *confinement.writable} - {home}
    stores = [*credential_stores(env), *(login for login in confinement.logins if login.parent not in named)]
    # Nothing can be created beside a hidden path, so one that is not there must not spoil a writable folder.
    return [store for store in stores if store.parent == home or os.path.lexists(store)]


def _may_be_planted(path: Path, confinement: Confinement, open_to_runs: Rules, closed: list[str]) -> bool:
    """Whether the path leads through a link that an earlier run could have made, to open a place of its choosing."""
    for link in (path, *path.parents):
        if link.is_symlink() and not any(hidden.is_relative_to(link) for hidden in confinement.hidden):
            folder = os.path.realpath(link.parent)
            if nearest(open_to_runs, folder) and not any(is_within(other, [folder]) for other in closed):
                return True
    return False


def _table(*groups: tuple[list[str], bool]) -> Rules:
    return {path: allowed for paths, allowed in groups for path in paths}
