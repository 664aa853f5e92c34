"""No other website can drive the panel, and nothing is open to those without an identity."""

import re
import socket

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from jaw_web import limits
from tests.support.sockets import open_socket, subscribe

FOREIGN_ORIGINS = ["https://evil.example", "null", "", "http://127.0.0.1:1", "http://127.0.0.1", "{url}.evil.example"]
FOREIGN_HOSTS = ["evil.example", "evil.example:{port}", "localhost.evil.example:{port}", "127.0.0.1:1", "localhost"]


@pytest.fixture(scope="module")
def owner(shared_panel):
    return shared_panel.logged_in()


def csrf_token(client):
    return re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get("/admin/").text)[1]


def switch_language(client, token, **headers):
    return client.post("/language/", data={"language": "en", "csrfmiddlewaretoken": token}, headers=headers)


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
def test_the_panels_own_pages_are_let_in(shared_panel, owner, name):
    host = f"{name}:{shared_panel.port}"

    assert switch_language(owner, csrf_token(owner), Host=host, Origin=f"http://{host}").status_code == 302
    with open_socket(shared_panel, owner, host=host, origin=f"http://{host}") as websocket:
        subscribe(websocket, "panel")


@pytest.mark.parametrize("origin", FOREIGN_ORIGINS)
def test_a_foreign_origin_is_refused_even_with_every_credential(shared_panel, owner, origin):
    origin = origin.format(url=shared_panel.url)

    assert switch_language(owner, csrf_token(owner), Origin=origin).status_code == 403
    for path in ("/api/orchestrate/dispatch", "/mcp"):
        refused = shared_panel.api("POST", path, {}, headers={"Origin": origin})
        assert (refused.status_code, "Origin" in refused.text) == (403, True)
    with pytest.raises(InvalidStatus, match=r"HTTP 40[03]"):
        open_socket(shared_panel, owner, origin=origin)


@pytest.mark.parametrize("host", FOREIGN_HOSTS)
def test_a_foreign_host_is_refused(shared_panel, owner, host):
    host = host.format(port=shared_panel.port)

    for path in ("/", "/healthz", "/login/", "/api/docs", "/mcp", "/static/admin/css/base.css"):
        refused = owner.get(path, headers={"Host": host})
        assert (refused.status_code, "JAW_PUBLIC_URL" in refused.text) == (403, True)
    with pytest.raises(InvalidStatus, match="HTTP 403"):
        open_socket(shared_panel, owner, host=host, origin=f"http://{host}")


def test_a_post_without_the_csrf_token_is_refused(owner):
    assert switch_language(owner, "").status_code == 403


def test_a_session_opens_no_api(owner):
    assert owner.post("/api/orchestrate/dispatch", json={"agent": "Frontend", "task": "x"}).status_code == 403


def test_a_socket_needs_a_session_and_an_origin(shared_panel, owner):
    with pytest.raises(InvalidStatus, match="HTTP 403"):
        open_socket(shared_panel)
    with pytest.raises(InvalidStatus, match="HTTP 403"):
        open_socket(shared_panel, owner, origin=None)


@pytest.mark.parametrize("text", ["not json", "[]", '{"subscribe": "panel"}', '{"subscribe": ["team.*"]}', "[" * 9999])
def test_a_socket_that_talks_nonsense_is_closed(shared_panel, owner, text):
    with open_socket(shared_panel, owner) as websocket, pytest.raises(ConnectionClosed, match="4400"):
        websocket.send(text)
        websocket.recv(30)


@pytest.mark.parametrize("path", ["/", "/teams/scratch/", "/admin/", "/admin/login/", "/api/docs", "/api/openapi.json"])
def test_pages_need_a_login(shared_panel, path):
    response = shared_panel.api("GET", path, token=None)

    assert (response.status_code, response.headers["Location"]) == (302, f"/login/?next={path}")


def test_a_page_cannot_be_reached_as_an_api_path(shared_panel):
    response = shared_panel.api("GET", "/api/teams/scratch/", token=None, headers={"Daphne-Root-Path": "/api"})

    assert response.status_code in (401, 403, 404)


def test_the_api_is_described_to_a_session_or_a_token(shared_panel, owner):
    assert owner.get("/api/docs").status_code == 200
    assert "paths" in shared_panel.api("GET", "/api/openapi.json").json()


def test_pages_forbid_inline_script_and_framing(owner):
    policy = owner.get("/admin/").headers["Content-Security-Policy"]

    assert "script-src 'self';" in policy
    assert "frame-ancestors 'none'" in policy


def test_an_oversized_request_is_refused_before_it_is_sent(shared_panel):
    with socket.create_connection(("127.0.0.1", shared_panel.port), timeout=30) as connection:
        connection.sendall(b"POST /api/x HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % (limits.REQUEST_BYTES + 1))
        answer = connection.recv(1000)

    assert answer.startswith(b"HTTP/1.1 413")
    assert b"25 MB" in answer


def test_an_oversized_request_of_unknown_length_is_refused(shared_panel):
    response = shared_panel.http.post(shared_panel.url + "/mcp", content=(b"x" * limits.MB for _ in range(26)))

    assert (response.status_code, "25 MB" in response.text) == (413, True)


def test_behind_a_proxy_the_public_address_counts_as_the_panels_own(make_panel):
    public = "https://jaw.example.com"
    panel = make_panel(env={"JAW_PUBLIC_URL": "https://Jaw.example.com:443/"})
    proxy = httpx.Client(base_url=panel.url, headers={"Host": "jaw.example.com"}, trust_env=False)
    link = panel.login_url()
    assert link.startswith(f"{public}/login/")

    cookies = proxy.get(link.removeprefix(public)).headers.get_list("Set-Cookie")
    assert all(cookie.startswith("jaw_") and "Secure" in cookie for cookie in cookies)
    proxy.headers["Cookie"] = "; ".join(cookie.partition(";")[0] for cookie in cookies)

    assert switch_language(proxy, csrf_token(proxy), Origin=public).status_code == 302
    assert switch_language(proxy, csrf_token(proxy), Origin="http://jaw.example.com").status_code == 403
    with open_socket(panel, proxy, host="jaw.example.com", origin=public) as websocket:
        subscribe(websocket, "panel")
