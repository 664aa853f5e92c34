"""Login links, passwords and tokens."""

import errno
import logging
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from jaw_web.access import attempts, links, tokens, users
from jaw_web.access.caller import OWNER, Caller
from jaw_web.access.middleware import RefusalMiddleware
from jaw_web.errors import Invalid, NotFound, Refused
from jaw_web.logs import SecretlessFormatter
from jaw_web.models import LoginAttempt, LoginLink

pytestmark = pytest.mark.django_db

PASSWORD = "correct horse 말"


def caller_of(client):
    return getattr(client.get("/admin/").wsgi_request, "caller", None)


def log_in(client, name, password, **more):
    return client.post("/login/", {"username": name, "password": password, **more})


def test_a_link_logs_the_owner_in_once(client):
    link = links.login_link()

    assert client.get(link).url == "/"
    assert caller_of(client) == OWNER

    other = Client()
    assert other.get(link).status_code == 403
    assert caller_of(other) is None


def test_a_spent_link_does_not_trouble_someone_who_is_logged_in(client):
    client.get(link := links.login_link())

    assert client.get(link).url == "/"


def test_a_link_expires(client):
    link = links.login_link()
    LoginLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))

    assert "expired" in client.get(link).text
    assert caller_of(client) is None


def test_the_owner_has_no_password_at_first(client):
    users.owner()

    assert not users.owner().has_usable_password()
    assert log_in(client, "user", "").status_code == 200
    assert caller_of(client) is None


def test_a_password_logs_a_user_in_whatever_the_case_of_the_name(client):
    users.add("Ops", PASSWORD)

    assert log_in(client, "ops", PASSWORD, next="https://evil.example/").url == "/"
    assert caller_of(client) == Caller("Ops")


def test_wrong_passwords_lock_the_name_for_a_while(client):
    users.add("ops", PASSWORD)
    users.add("dev", PASSWORD)
    for _ in range(attempts.MOST_ATTEMPTS):
        assert "do not match" in log_in(client, "OPS", "wrong").text

    assert log_in(client, "ops", PASSWORD).status_code == 429
    assert client.post("/admin/login/", {"username": "ops", "password": PASSWORD}).url.startswith("/login/")
    assert caller_of(client) is None
    assert log_in(Client(), "dev", PASSWORD).status_code == 302

    LoginAttempt.objects.update(made_at=timezone.now() - timedelta(minutes=attempts.WINDOW_MINUTES, seconds=1))
    assert log_in(client, "ops", PASSWORD).status_code == 302
    assert not LoginAttempt.objects.exists()


def test_a_strangers_guesses_do_not_lock_out_a_browser_that_has_logged_in_before(client):
    users.add("ops", PASSWORD)
    users.add("dev", PASSWORD)
    log_in(client, "ops", PASSWORD)
    client.post("/logout/")
    for name in ("ops", "dev") * attempts.MOST_ATTEMPTS:
        log_in(Client(), name, "wrong")

    assert log_in(client, "dev", PASSWORD).status_code == 429
    assert log_in(client, "ops", PASSWORD).status_code == 302
    assert log_in(Client(), "ops", PASSWORD).status_code == 429

    client.post("/logout/")
    answers = [log_in(client, "ops", "wrong").status_code for _ in range(attempts.MOST_ATTEMPTS + 1)]
    assert answers == [200] * attempts.MOST_ATTEMPTS + [429]


def test_a_new_link_leaves_older_tabs_working():
    client = Client(enforce_csrf_checks=True)
    client.get(links.login_link())
    older_tab = {"X-CSRFToken": str(client.get("/admin/").context["csrf_token"]), "HX-Request": "true"}

    client.get(links.login_link())
    assert client.post("/logout/", headers=older_tab).status_code == 302

    client.get(links.login_link())
    refused = client.post("/logout/", headers=older_tab)
    assert (refused.status_code, refused["Content-Type"].startswith("text/plain")) == (403, True)
    assert "Reload" in refused.text


def test_the_users_page_follows_the_rules_of_jaw_user(client):
    client.get(links.login_link())
    owner, page = users.owner(), "/admin/auth/user/"

    assert "too short" in client.post(f"{page}add/", {"username": "ops", "new_password": "short"}).text
    client.post(f"{page}add/", {"username": "ops", "new_password": PASSWORD})
    log_in(other := Client(), "ops", PASSWORD)
    assert other.get("/admin/").status_code == 200

    client.post(f"{page}{owner.pk}/change/", {"username": "renamed", "is_active": "", "new_password": PASSWORD})
    assert users.owner().check_password(PASSWORD)
    assert client.post(f"{page}{owner.pk}/delete/", {"post": "yes"}).status_code == 403
    client.post(page, {"action": "remove", "_selected_action": [owner.pk, users.find("ops").pk]})
    assert (users.names(), caller_of(client)) == (["user"], OWNER)
    assert client.get("/admin/auth/group/").status_code == 404


def test_a_start_gives_back_the_rights_that_an_older_users_page_took(client):
    users.owner()
    User.objects.create_user("ops", password=PASSWORD)
    User.objects.filter(username="user").update(is_active=False, is_staff=False)

    users.restore_rights()

    client.get(links.login_link())
    log_in(other := Client(), "ops", PASSWORD)
    assert [each.get("/admin/").status_code for each in (client, other)] == [200, 200]


@pytest.mark.parametrize("change", [lambda: users.remove("ops"), lambda: users.set_password("ops", PASSWORD * 2)])
def test_removal_or_a_new_password_ends_a_users_sessions(client, change):
    users.add("ops", PASSWORD)
    log_in(client, "ops", PASSWORD)

    change()

    assert caller_of(client) is None


@pytest.mark.parametrize(
    ("name", "password"), [("ops", "short"), ("ops", "1234567890"), ("two words", PASSWORD), ("Panel", PASSWORD)]
)
def test_a_weak_password_or_a_bad_name_is_refused(name, password):
    with pytest.raises(Invalid):
        users.add(name, password)


def test_the_first_owner_stays():
    users.owner()

    with pytest.raises(Refused, match="cannot be removed"):
        users.remove("USER")
    with pytest.raises(Refused, match="already"):
        users.add("User", PASSWORD)


def test_a_logged_out_htmx_request_sends_the_whole_page_to_the_login(client):
    response = client.get("/admin/", headers={"HX-Request": "true"})

    assert (response.status_code, response["HX-Redirect"]) == (401, "/login/")


def test_only_the_boss_token_is_the_owner(settings):
    assert tokens.identify(settings.JAW_BOSS_TOKEN) == OWNER
    for wrong in ("", "토큰", settings.JAW_BOSS_TOKEN[:-1], settings.JAW_BOSS_TOKEN + "0"):
        assert tokens.identify(wrong) is None


def test_a_refusal_or_a_full_disk_becomes_a_plain_answer(rf):
    answer = RefusalMiddleware(print).process_exception

    missing = answer(rf.post("/"), NotFound("No team is named <b>."))
    assert (missing.status_code, missing.text) == (404, "No team is named <b>.")
    assert missing["Content-Type"].startswith("text/plain")
    assert answer(rf.post("/"), OSError(errno.ENOSPC, "No space left on device")).status_code == 507
    assert answer(rf.post("/"), OSError(errno.EIO, "Input/output error")) is None

    page = answer(rf.get("/", headers={"Accept": "text/html"}), NotFound("No team is named <b>."))
    assert (page.status_code, "No team is named &lt;b&gt;." in page.text) == (404, True)


def test_secrets_never_reach_the_log(settings):
    link = links.login_link()
    error = ValueError(f"{settings.SECRET_KEY} redis://:hunter2@cache {link}")
    record = logging.makeLogRecord({"msg": settings.JAW_BOSS_TOKEN, "exc_info": (ValueError, error, None)})

    line = SecretlessFormatter().format(record)

    assert "redis://:***@cache" in line
    for secret in (settings.JAW_BOSS_TOKEN, settings.SECRET_KEY, "hunter2", link.split("/")[-2]):
        assert secret not in line
