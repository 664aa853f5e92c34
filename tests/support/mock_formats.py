"""The four wire formats of the mock model: a request in, a Conversation out; a Reply in, a response out."""

from __future__ import annotations

import json
import time
import uuid
from collections.abc import Callable, Iterator
from typing import Any

from tests.support.mock_script import (
    Conversation,
    Json,
    Reply,
    Tool,
)

Event = tuple[str | None, Json | str]  # SSE event name, data

INPUT_TOKENS = 100
OUTPUT_TOKENS = 10


def text_of(content: Any) -> str:
    """Flatten a string, a content block or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(text_of(block) for block in content)
    if isinstance(content, dict):
        return str(content.get("text", ""))
    return str(content or "")


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def named(kind: str, **data: Any) -> Event:
    return kind, {"type": kind, **data}


# --- Anthropic Messages -------------------------------------------------------------------


def read_anthropic(body: Json) -> Conversation:
    out = Conversation([Tool(t["name"], t.get("input_schema", {})) for t in body.get("tools", [])])
    out.system = text_of(body.get("system"))
    for message in body.get("messages", []):
        content = message["content"]
        blocks = content if isinstance(content, list) else [{"text": content}]
        if message["role"] == "assistant" and not any(block.get("type") == "tool_use" for block in blocks):
            out.turns.append(("answer", text_of(blocks)))
        if message["role"] != "user":
            continue
        for block in blocks:
            if block.get("type") == "tool_result":
                out.turns.append(("result", text_of(block.get("content"))))
            else:
                out.turns.append(("user", text_of(block)))
    return out


def write_anthropic(body: Json, reply: Reply) -> tuple[Json, list[Event]]:
    block: Json
    if call := reply.call:
        block = {"type": "tool_use", "id": new_id("toolu"), "name": call.tool.name, "input": call.arguments}
        empty: Json = block | {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    else:
        block = {"type": "text", "text": reply.text}
        empty = block | {"text": ""}
        delta = {"type": "text_delta", "text": reply.text}
    stop = {"stop_reason": "tool_use" if call else "end_turn", "stop_sequence": None}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    head = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": body.get("model")}
    opening: Json = head | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    return head | stop | {"content": [block], "usage": usage}, [
        named("message_start", message=opening),
        named("content_block_start", index=0, content_block=empty),
        named("content_block_delta", index=0, delta=delta),
        named("content_block_stop", index=0),
        named("message_delta", delta=stop, usage={"output_tokens": OUTPUT_TOKENS}),
        named("message_stop"),
    ]


# --- OpenAI Responses ---------------------------------------------------------------------


def responses_tools(specs: list[Json], namespace: str | None = None) -> Iterator[Tool]:
    for spec in specs:
        if spec.get("type") == "namespace":
            yield from responses_tools(spec.get("tools", []), spec["name"])
        elif "name" in spec:
            yield Tool(spec["name"], spec.get("parameters", {}), namespace, spec.get("type") == "custom")


def read_responses(body: Json) -> Conversation:
    out = Conversation(list(responses_tools(body.get("tools") or [])))
    out.system = text_of(body.get("instructions"))
    items = body.get("input", [])
    for item in items if isinstance(items, list) else [{"role": "user", "content": items}]:
        out.tools += responses_tools(item.get("tools", []))
        if item.get("type", "").endswith("_call_output"):
            out.turns.append(("result", text_of(item.get("output"))))
        elif item.get("role") == "user":
            out.turns.append(("user", text_of(item.get("content"))))
        elif item.get("role") == "assistant":
            out.turns.append(("answer", text_of(item.get("content"))))
        elif item.get("role") in ("system", "developer"):
            out.system += "\n" + text_of(item.get("content"))
    return out


def write_responses(body: Json, reply: Reply) -> tuple[Json, list[Event]]:
    item: Json = {"id": new_id("item"), "status": "completed"}
    deltas: list[Event] = []
    if call := reply.call:
        item |= {"call_id": new_id("call"), "name": call.tool.name}
        if call.tool.namespace:
            item["namespace"] = call.tool.namespace
        if call.tool.freeform:
            item |= {"type": "custom_tool_call", "input": call.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(call.arguments)}
        opening = item
    else:
        part = {"type": "output_text", "text": reply.text, "annotations": []}
        item |= {"type": "message", "role": "assistant", "content": [part]}
        opening = item | {"content": []}
        where = {"item_id": item["id"], "output_index": 0, "content_index": 0}
        deltas = [named("response.output_text.delta", delta=reply.text, **where)]
    head = {"id": new_id("resp"), "object": "response", "created_at": int(time.time()), "model": body.get("model")}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS}
    whole = head | {"status": "completed", "output": [item], "usage": usage}
    return whole, [
        named("response.created", response=head | {"status": "in_progress", "output": []}),
        named("response.output_item.added", output_index=0, item=opening),
        *deltas,
        named("response.output_item.done", output_index=0, item=item),
        named("response.completed", response=whole),
    ]


# --- OpenAI Chat Completions --------------------------------------------------------------


def read_chat(body: Json) -> Conversation:
    functions = [t["function"] for t in body.get("tools") or [] if "function" in t]
    out = Conversation([Tool(f["name"], f.get("parameters", {})) for f in functions])
    for message in body.get("messages", []):
        if message["role"] == "tool":
            out.turns.append(("result", text_of(message.get("content"))))
        elif message["role"] == "user":
            out.turns.append(("user", text_of(message.get("content"))))
        elif message["role"] != "assistant":
            out.system += "\n" + text_of(message.get("content"))
        elif not message.get("tool_calls"):
            out.turns.append(("answer", text_of(message.get("content"))))
    return out


def write_chat(body: Json, reply: Reply) -> tuple[Json, list[Event]]:
    message: Json = {"role": "assistant", "content": reply.text}
    if call := reply.call:
        function = {"name": call.tool.name, "arguments": json.dumps(call.arguments)}
        message["tool_calls"] = [{"index": 0, "id": new_id("call"), "type": "function", "function": function}]
    finish = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    usage = {
        "prompt_tokens": INPUT_TOKENS,
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    head = {"id": new_id("chatcmpl"), "created": int(time.time()), "model": body.get("model")}
    chunk = head | {"object": "chat.completion.chunk"}
    return head | {"object": "chat.completion", "choices": [finish | {"message": message}], "usage": usage}, [
        (None, chunk | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]}),
        (None, chunk | {"choices": [finish | {"delta": {}}], "usage": usage}),
        (None, "[DONE]"),
    ]


# --- Gemini -------------------------------------------------------------------------------


def read_gemini(body: Json) -> Conversation:
    functions = [f for group in body.get("tools", []) for f in group.get("functionDeclarations", [])]
    out = Conversation([Tool(f["name"], f.get("parametersJsonSchema") or f.get("parameters", {})) for f in functions])
    out.system = text_of(body.get("systemInstruction", {}).get("parts"))
    for content in body.get("contents", []):
        if content.get("role") != "user":
            if not any("functionCall" in part for part in content.get("parts", [])):
                out.turns.append(("answer", text_of(content.get("parts"))))
            continue
        for part in content.get("parts", []):
            if "functionResponse" in part:
                response = part["functionResponse"].get("response", {})
                out.turns.append(("result", str(response.get("output") or response.get("error", ""))))
            else:
                out.turns.append(("user", text_of(part)))
    return out


def write_gemini(body: Json, reply: Reply) -> tuple[Json, list[Event]]:
    call = reply.call
    part = {"functionCall": {"name": call.tool.name, "args": call.arguments}} if call else {"text": reply.text}
    whole = {
        "candidates": [{"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": INPUT_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }
    return whole, [(None, whole)]


Reader = Callable[[Json], Conversation]
Writer = Callable[[Json, Reply], tuple[Json, list[Event]]]
ROUTES: dict[str, tuple[Reader, Writer]] = {  # keyed by the end of the path
    "/messages": (read_anthropic, write_anthropic),
    "/responses": (read_responses, write_responses),
    "/chat/completions": (read_chat, write_chat),
    ":streamGenerateContent": (read_gemini, write_gemini),
    ":generateContent": (read_gemini, write_gemini),
}
ERROR_NAMES = {  # Anthropic/OpenAI type, Google status
    400: ("invalid_request_error", "INVALID_ARGUMENT"),
    401: ("authentication_error", "UNAUTHENTICATED"),
    403: ("permission_error", "PERMISSION_DENIED"),
    404: ("not_found_error", "NOT_FOUND"),
    429: ("rate_limit_error", "RESOURCE_EXHAUSTED"),
}


def error_body(status: int, message: str = "") -> Json:
    """One body that all four clients can read."""
    kind, google = ERROR_NAMES.get(status, ("api_error", "INTERNAL"))
    return {
        "type": "error",
        "error": {"type": kind, "code": status, "status": google, "message": message or f"mock error {status}"},
    }
