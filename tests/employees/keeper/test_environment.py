import os
import subprocess
import sys
from pathlib import Path

import pytest

from employees.runs.environment import (
    denial_hint,
    install_jaw_shim,
    past_the_proxy,
    remove_run_dir,
    run_environment,
)
from tests.support.programs import need


@pytest.fixture
def build(tmp_path, home):
    folders = {"cache_dir": tmp_path / "cache", "run_dir": tmp_path / ("run" * 30), "tool_dir": tmp_path / "bin"}

    def build(inherited=(), keep=()):
        inherited = {"PATH": os.defpath, "HOME": str(home)} | dict(inherited)
        return run_environment(inherited=inherited, keep=keep, **folders)

    yield build
    remove_run_dir(folders["run_dir"])


def git_setting(env, name):
    return subprocess.check_output(["git", "config", name], env=env, cwd="/", text=True).strip()


def test_secrets_and_the_panels_own_variables_are_withheld(build):
    names = """JAW_HOME JIKIME_ROLE DJANGO_SETTINGS_MODULE CELERY_BROKER_URL VIRTUAL_ENV PYTHONPATH GIT_DIR
        GIT_INDEX_FILE GIT_CONFIG_KEY_0 GITHUB_TOKEN OPENAI_API_KEY AWS_SECRET_ACCESS_KEY PGPASSWORD MYSQL_PWD DB_PASS
        SSH_AUTH_SOCK npm_config__authToken SENTRY_DSN GOOGLE_APPLICATION_CREDENTIALS SLACK_WEBHOOK_URL"""
    urls = {"DATABASE_URL": "postgres://me:hunter2@db/x", "REDIS_URL": "redis://:hunter2@cache"}
    assert "hunter2" not in str(build(dict.fromkeys(names.split(), "hunter2") | urls))


def test_ordinary_variables_pass(build):
    names = "LANG GIT_AUTHOR_NAME KEYBOARD TOKENIZERS_PARALLELISM MAX_THINKING_TOKENS SSL_CERT_FILE XAUTHORITY GOPATH"
    inherited = dict.fromkeys(names.split(), "x") | {"API": "http://host:80/@me", "REMOTE": "ssh://git@host:22/r"}
    assert inherited.items() <= build(inherited).items()


def test_keep_brings_back_anything_but_the_panels_secrets(build):
    inherited = {"ANTHROPIC_API_KEY": "a", "DJANGO_DEBUG": "1", "JAW_BOSS_TOKEN": "b", "JAW_DATABASE_URL": "c"}
    assert build(inherited, ["ANTHROPIC_*"]).keys() & inherited.keys() == {"ANTHROPIC_API_KEY"}
    assert build(inherited, ["*", "JAW_BOSS_TOKEN"]).keys() & inherited.keys() == {"ANTHROPIC_API_KEY", "DJANGO_DEBUG"}


def test_path(build, tmp_path):
    env = build({"PATH": "/venv/bin/:.::node_modules/.bin:/usr/bin", "VIRTUAL_ENV": "/venv"})
    assert env["PATH"] == f"{tmp_path}/bin:/usr/bin"


def test_caches_are_the_members_own(build, tmp_path, home):
    (home / ".cache/ms-playwright").mkdir(parents=True)
    env = build({"NPM_CONFIG_CACHE": "/users", "UV_CACHE_DIR": "/users"})
    assert "/users" not in env.values()
    assert Path(env["npm_config_cache"]).parent == Path(env["XDG_CACHE_HOME"]).parent == tmp_path / "cache"
    assert env["PLAYWRIGHT_BROWSERS_PATH"] == str(home / ".cache/ms-playwright")


@pytest.mark.skipif(sys.platform == "darwin", reason="an older node-gyp needs a setting that npm warns of")
def test_npm_has_no_complaint_about_the_environment(build, tmp_path):
    env = build({"PATH": os.environ["PATH"]})
    asked = subprocess.run(
        [need("npm"), "config", "get", "cache"], env=env, cwd=tmp_path, capture_output=True, text=True
    )
    assert (asked.stdout.strip(), asked.stderr) == (env["npm_config_cache"], "")


def test_tmpdir_is_short_and_goes_with_the_run(build):
    temp = Path(build()["TMPDIR"])
    assert len(str(temp)) <= 50
    run_dir = temp.resolve(strict=True).parent
    remove_run_dir(run_dir)
    assert not temp.is_symlink()
    assert not run_dir.exists()


def test_git_has_an_identity_even_if_the_user_has_none(build):
    assert git_setting(build(), "user.email") == "jaw@localhost"


def test_git_keeps_the_users_settings_but_never_signs(build, home):
    (home / ".config/git").mkdir(parents=True)
    (home / ".config/git/config").write_text("[alias]\nst = status")
    (home / "me.inc").write_text("[user]\nname = 민아\n")
    (home / ".gitconfig").write_text("\ufeff[include]\r\n\tpath = me.inc\r\n[commit]\r\n\tgpgsign = true")
    env = build()
    expected = {"alias.st": "status", "user.name": "민아", "commit.gpgsign": "false"}
    assert {name: git_setting(env, name) for name in expected} == expected


def test_a_link_left_by_a_run_is_not_written_through(build, home):
    copy = Path(build()["GIT_CONFIG_GLOBAL"])
    copy.unlink()
    copy.symlink_to(home / "victim")
    build()
    assert not (home / "victim").exists()


def test_the_shim_runs_this_jaw_whatever_the_worktree_holds(tmp_path):
    (tmp_path / "jaw_web.py").write_text("raise SystemExit('impostor')")
    shim = install_jaw_shim(tmp_path / "my 도구")
    env = {"PYTHONPATH": str(tmp_path), "HOME": str(tmp_path)}
    assert "dispatch" in subprocess.check_output([shim, "--help"], cwd=tmp_path, env=env, text=True)
    assert sys.executable in shim.read_text()


def test_denial_hint():
    assert "writable folder" in denial_hint("npm ERR! code EACCES")
    assert denial_hint("3 tests failed") == ""


def test_the_panel_is_added_to_the_hosts_that_need_no_proxy():
    url = "https://panel.example:8443"
    assert past_the_proxy({"NO_PROXY": "a"}, url) == {}
    changes = past_the_proxy({"http_proxy": "http://proxy", "NO_PROXY": "a, b"}, url)
    assert changes == dict.fromkeys(("no_proxy", "NO_PROXY"), "a,b,panel.example,localhost,127.0.0.1")
