"""The page's WebSocket, opened the way a browser does it."""

import json
import socket

from websockets.sync.client import connect

OWN = object()


def open_socket(panel, client=None, *, origin=OWN, host=None):
    """`client` is from `panel.logged_in()`. Whatever `host` is claimed, the connection goes to the panel's port."""
    cookies = "; ".join(f"{name}={value}" for name, value in client.cookies.items()) if client else ""
    return connect(
        f"ws://{host or f'127.0.0.1:{panel.port}'}/ws/",
        sock=socket.create_connection(("127.0.0.1", panel.port)),
        origin=panel.url if origin is OWN else origin,
        additional_headers={"Cookie": cookies},
    )


def subscribe(websocket, *topics):
    websocket.send(json.dumps({"subscribe": topics}))
    assert next_message(websocket, lambda message: "subscribed" in message) == {"subscribed": list(topics)}


def next_message(websocket, wanted=lambda message: True, timeout=30):
    while not wanted(message := json.loads(websocket.recv(timeout))):
        pass
    return message
