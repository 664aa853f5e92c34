"""What is kept of a set-up, and for whom."""

import json
import os

import pytest

from tasks_app.workspaces.install_store import Entry, trim
from tasks_app.workspaces.plain_installs import result_of
from tasks_app.workspaces.worktree_setup import BUILDS
from tests.tasks_app.git.support import write

ROOMY = 2**30
INSTALLED = {"tree/node_modules/a/index.js": "a", "cache/npm/_cacache/a": "packed"}


@pytest.fixture
def entry(tmp_path):
    return Entry(tmp_path / "store/repository/one")


@pytest.fixture
def first(tmp_path):
    write(tmp_path / "first", INSTALLED)
    return tmp_path / "first"


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_each_gets_a_copy_of_its_own_without_logs_or_settings(entry, first, tmp_path):
    write(first, {"cache/npm/_logs/1": "log", "cache/cargo/config.toml": "settings"})
    entry.fill(first, ["node_modules"], ROOMY)

    for folder in (tmp_path / "second", tmp_path / "third"):
        write(first, dict.fromkeys(INSTALLED, "spoilt"))
        assert entry.give_downloads(folder)
        assert entry.give_result(folder)
        assert files_in(folder) == INSTALLED
        write(folder, dict.fromkeys(INSTALLED, "spoilt"))


@pytest.mark.parametrize("path", ["tree/node_modules/.bin/tool", "cache/xdg/tool/state"])
def test_a_result_that_names_its_folder_is_not_kept(entry, first, tmp_path, path):
    write(first, {path: f"#!{first}/tree/node_modules/a"})
    entry.fill(first, ["node_modules"], ROOMY)

    assert entry.give_downloads(tmp_path / "second")
    assert not entry.give_result(tmp_path / "second")
    assert files_in(tmp_path / "second") == {"cache/npm/_cacache/a": "packed"}


def test_a_link_within_a_cache_leads_to_the_new_cache(entry, first, tmp_path):
    write(first, {"cache/uv/archive/a": "a"})
    (first / "cache/uv/wheel").symlink_to(first / "cache/uv/archive")
    entry.fill(first, [], ROOMY)

    entry.give_downloads(tmp_path / "second")

    assert (tmp_path / "second/cache/uv/wheel").resolve() == tmp_path / "second/cache/uv/archive"


def test_no_link_of_a_run_is_followed_in_or_out(entry, first, tmp_path):
    write(outside := tmp_path / "outside", {"registry/private": "x"})
    (first / "cache/cargo").symlink_to(outside)
    (tmp_path / "second/cache").mkdir(parents=True)
    (tmp_path / "second/cache/npm").symlink_to(outside)

    entry.fill(first, [], ROOMY)

    assert not entry.give_downloads(tmp_path / "second")
    assert files_in(outside) == {"registry/private": "x"}
    assert not (entry.path / "cache/cargo").exists()


def test_the_store_stays_within_its_limit_and_keeps_what_was_used_last(entry, first, tmp_path):
    write(first, {"cache/pip/big": "x" * 400_000})
    second, third, too_big = (Entry(entry.path.with_name(name)) for name in ("two", "three", "four"))
    for age, each in enumerate((entry, second)):
        each.fill(first, [], 1_000_000)
        os.utime(each.path, (age, age))
    entry.give_downloads(tmp_path / "second")

    third.fill(first, [], 1_000_000)
    trim(tmp_path / "store", 1_000_000)

    assert (entry.exists, second.exists, third.exists) == (True, False, True)
    assert second.nearest() in (entry, third)
    trim(tmp_path / "store", 0)
    assert files_in(tmp_path / "store") == {}
    too_big.fill(first, [], 100_000)
    assert not (too_big.path / "cache").exists()


@pytest.mark.parametrize(
    ("command", "manifest", "others", "left", "is_copied"),
    [
        ("npm ci --no-audit", {"scripts": {"prepare": "husky", "build": "tsc"}}, [], [], True),
        ("yarn install --frozen-lockfile", {"dependencies": {"a": "^1"}}, ["yarn.lock"], ["a/node_modules/"], True),
        ("yarn", {}, [], [], False),
        ("npm ci && createdb test", {}, [], [], False),
        ("npm ci\ncreatedb test", {}, [], [], False),
        ("npm install left-pad", {}, [], [], False),
        ("npm ci", {"scripts": {"postinstall": "prisma generate"}}, [], [], False),
        ("npm ci", {"dependencies": {"a": "file:vendor/a"}}, [], [], False),
        ("npm ci", {"devDependencies": {"a": "../a"}}, [], [], False),
        ("npm ci", [], [], [], False),
        ("npm ci", {}, ["binding.gyp"], [], False),
        ("npm install", {}, [], ["package-lock.json"], False),
    ],
)
def test_only_a_plain_install_is_copied(tmp_path, command, manifest, others, left, is_copied):
    write(tmp_path, {"package.json": json.dumps(manifest)})
    tracked = ["package.json", "package-lock.json", *others]
    assert bool(result_of(command, tmp_path, "", tracked, ["node_modules/", *left])) == is_copied


def test_a_set_up_that_builds_from_the_sources_is_known_by_its_words():
    builds = [
        "npm ci && npm run build",
        ".venv/bin/pip install .",
        "uv pip install -q '.[test]'",
        "./manage.py migrate",
    ]
    installs = ["pip install -e .", "pip install -e '.[test]' --no-build-isolation", "pip install -r ./a.txt", "npm ci"]
    assert [command for command in builds + installs if BUILDS.search(command)] == builds


def test_the_downloads_follow_a_copied_result_once_a_set_up_has_to_run(entry, first, tmp_path):
    entry.fill(first, ["node_modules"], ROOMY)
    second = tmp_path / "second"

    assert entry.give_result_for_now(second)
    assert not (second / "cache").exists()
    write(second, {"cache/npm/_cacache/b": "added by a run"})
    assert entry.give_downloads(second)
    assert files_in(second) == INSTALLED

    write(second, {"cache/npm/_cacache/b": "added by a run"})
    entry.give_downloads(second)
    assert (second / "cache/npm/_cacache/b").exists()


def test_a_result_that_may_need_its_downloads_never_comes_without_them(entry, first, tmp_path):
    write(first, {"cache/xdg/Cypress/browser": "program"})
    entry.fill(first, ["node_modules"], ROOMY)

    assert not entry.give_result_for_now(tmp_path / "second")
    assert not (tmp_path / "second").exists()


def test_a_folder_of_many_entries_is_copied_whole_with_its_modes_and_links(entry, first, tmp_path):
    write(first / "tree/node_modules", {f"{name}/index.js": str(name) for name in (*range(200), ".bin", "-r", "a b")})
    (first / "tree/node_modules/.bin/index.js").chmod(0o755)
    (first / "tree/node_modules/link").symlink_to("a")
    entry.fill(first, ["node_modules"], ROOMY)

    assert entry.give_result(second := tmp_path / "second")
    assert files_in(second / "tree") == files_in(first / "tree")
    assert os.access(second / "tree/node_modules/.bin/index.js", os.X_OK)
    assert (second / "tree/node_modules/link").is_symlink()
