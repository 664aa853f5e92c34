"""Holds one turn of a JSON-RPC dialogue with a CLI, and prints what the CLI says as JSON lines.

The keeper runs this file as a script, inside the run's confinement, so it imports only the standard library.
Its order is a line of JSON on stdin, and its arguments are the CLI's command line. Each further line steers Codex's
turn. Beside the CLI's notifications it prints `jaw/session`, `jaw/steered`, `jaw/ended` and `jaw/failed`.
"""

import base64
import json
import mimetypes
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

Json = dict[str, Any]

CLIENT = {"name": "jaw-web", "title": "Jaw Web", "version": "1"}
METHOD_NOT_FOUND = -32601
AUTH_REQUIRED = -32000
EXIT_SECONDS = 2


class Refusal(Exception):
    """Its argument is a JSON-RPC error object."""


def say(method: str, **params: Any) -> None:
    print(json.dumps({"method": method, "params": params}), flush=True)


class Peer:
    def __init__(self, argv: list[str], answer: Callable[[str, Json], Json | None]) -> None:
        self.process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.answer = answer
        self.relaying = False  # until the turn starts, what comes is set-up or a replay of earlier turns
        self.calls = 0
        self.sending = threading.Lock()
        self.tool_kinds: dict[str, str] = {}  # by ACP's tool call id

    def send(self, **message: Any) -> None:
        with self.sending:
            self.input.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self.input.flush()

    def call(self, method: str, **params: Any) -> Json:
        self.calls += 1
        self.send(id=self.calls, method=method, params=params)
        reply = self.until(lambda message: "method" not in message and message.get("id") == self.calls)
        if "error" in reply:
            raise Refusal(reply["error"])
        return reply.get("result") or {}

    def until(self, is_wanted: Callable[[Json], bool]) -> Json:
        for line in self.output:
            try:
                message = dict(json.loads(line))
            except (ValueError, TypeError):
                print(line.decode(errors="replace"), end="", file=sys.stderr)
                continue
            self.note_tool_kind(message)
            if "method" in message and "id" in message:
                result = self.answer(message["method"], message.get("params") or {})
                unknown = {"error": {"code": METHOD_NOT_FOUND, "message": "Nobody is here to answer."}}
                self.send(id=message["id"], **(unknown if result is None else {"result": result}))
            elif "method" in message and self.relaying:
                print(json.dumps(message), flush=True)
            elif isinstance(message.get("id"), str):  # the log then shows whether Codex accepted it
                say("jaw/steered", **message)
            if is_wanted(message):
                return message
        raise EOFError

    def note_tool_kind(self, message: Json) -> None:
        """A request for permission need not repeat what the call's announcement said."""
        match message:
            case {"params": {"update": {"toolCallId": str(call_id), "kind": str(kind)}}}:
                self.tool_kinds[call_id] = kind

    def close(self) -> int:
        """Give the CLI a moment to save its session. The keeper ends one that stays."""
        with suppress(OSError):
            self.input.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(EXIT_SECONDS)
        return self.process.returncode or 0


def codex_turn(peer: Peer, order: Json, later: Iterable[bytes]) -> None:
    peer.call("initialize", clientInfo=CLIENT)
    peer.send(method="initialized")
    login = peer.call("account/read")
    if login.get("requiresOpenaiAuth") and not login.get("account"):
        raise Refusal({"message": "Codex is not logged in."})
    if order["session"]:
        thread = peer.call("thread/resume", threadId=order["session"], **order["thread"])["thread"]["id"]
    else:
        thread = peer.call("thread/start", **order["thread"])["thread"]["id"]
    say("jaw/session", id=thread)
    peer.relaying = True
    turn = peer.call("turn/start", threadId=thread, **codex_message(order))["turn"]["id"]
    threading.Thread(target=codex_steer, args=(peer, thread, turn, later), daemon=True).start()
    peer.until(lambda message: message.get("method") == "turn/completed" and message["params"]["threadId"] == thread)


def codex_steer(peer: Peer, thread: str, turn: str, lines: Iterable[bytes]) -> None:
    """One that comes too late is refused, and so never acknowledged."""
    with suppress(OSError, ValueError):  # Codex has gone
        for words in map(json.loads, lines):
            params = {"threadId": thread, "expectedTurnId": turn, **codex_message(words)}
            peer.send(id=words["id"], method="turn/steer", params=params)


def codex_message(words: Json) -> Json:
    images = [{"type": "localImage", "path": path} for path in words["images"]]
    return {"input": [*images, {"type": "text", "text": words["prompt"]}], "clientUserMessageId": words["id"]}


def acp_turn(peer: Peer, order: Json) -> None:
    agent = peer.call("initialize", protocolVersion=1, clientInfo=CLIENT, clientCapabilities={})
    if (version := agent.get("protocolVersion", 1)) != 1:
        raise Refusal({"message": f"The agent speaks version {version} of ACP, and the panel only version 1."})
    can = agent.get("agentCapabilities") or {}
    session, opened = acp_session(peer, order, can)
    say("jaw/session", id=session)
    acp_choose(peer, session, opened, order)
    images = order["images"] if (can.get("promptCapabilities") or {}).get("image") else []
    prompt = [*map(acp_image, images), {"type": "text", "text": order["prompt"]}]
    peer.relaying = True
    say("jaw/ended", **peer.call("session/prompt", sessionId=session, prompt=prompt))


def acp_session(peer: Peer, order: Json, can: Json) -> tuple[str, Json]:
    place: Json = {"cwd": order["cwd"], "mcpServers": []}
    if order["mcp_url"] and (can.get("mcpCapabilities") or {}).get("http"):
        token = {"name": "Authorization", "value": f"Bearer {os.environ.get('JAW_TOKEN', '')}"}
        place["mcpServers"] = [{"type": "http", "name": "jaw", "url": order["mcp_url"], "headers": [token]}]
    if not order["session"]:
        opened = peer.call("session/new", **place)
        return opened["sessionId"], opened
    resumes = (can.get("sessionCapabilities") or {}).get("resume") is not None
    if not resumes and not can.get("loadSession"):
        raise Refusal({"message": "Error resuming session: the agent keeps no sessions."})
    method = "session/resume" if resumes else "session/load"
    try:
        return order["session"], peer.call(method, sessionId=order["session"], **place)
    except Refusal as refusal:
        if refusal.args[0].get("code") == AUTH_REQUIRED:
            raise
        raise Refusal({"message": f"Error resuming session: {refusal.args[0].get('message')}"}) from None


def acp_choose(peer: Peer, session: str, opened: Json, order: Json) -> None:
    """Set the model, and the effort if the agent has such a setting."""
    options = {option.get("category"): option["id"] for option in opened.get("configOptions") or []}
    for category, value in (("model", order["model"]), ("thought_level", order["effort"])):
        if value and category in options:
            peer.call("session/set_config_option", sessionId=session, configId=options[category], value=value)
        elif value and category == "model":
            peer.call("session/set_model", sessionId=session, modelId=value)


def acp_image(path: str) -> Json:
    data = base64.b64encode(Path(path).read_bytes()).decode()
    return {"type": "image", "mimeType": mimetypes.guess_type(path)[0] or "image/png", "data": data}


def acp_permission(params: Json, refused_kinds: list[str], announced: dict[str, str]) -> Json:
    """Always for this once: "always" would be saved in the user's own settings."""
    call = params.get("toolCall") or {}
    kind = call.get("kind") or announced.get(str(call.get("toolCallId")))
    wanted = "reject_once" if not kind or kind in refused_kinds else "allow_once"
    chosen = next((option["optionId"] for option in params.get("options", []) if option.get("kind") == wanted), None)
    return {"outcome": {"outcome": "cancelled"} if chosen is None else {"outcome": "selected", "optionId": chosen}}


def main() -> int:
    stdin = os.fdopen(os.dup(0), "rb")  # Python cannot exit while a thread reads `sys.stdin`
    order = json.loads(stdin.readline())

    def answer(method: str, params: Json) -> Json | None:
        if method != "session/request_permission":
            return None
        return acp_permission(params, order["refused_kinds"], peer.tool_kinds)

    try:
        peer = Peer(sys.argv[1:], answer)
    except OSError as error:
        say("jaw/failed", message=f"Cannot start {sys.argv[1]}: {error.strerror}.")
        return 127
    try:
        if order["protocol"] == "codex":
            codex_turn(peer, order, stdin)
        else:
            acp_turn(peer, order)
    except Refusal as refusal:
        say("jaw/failed", **refusal.args[0])
        peer.close()
        return 1
    except (EOFError, BrokenPipeError):
        return peer.close() or 1
    peer.close()
    return 0


if __name__ == "__main__":
    sys.exit(main())
