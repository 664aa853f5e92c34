"""The endpoint `/mcp`: streamable HTTP, stateless, with plain JSON replies."""

import json
from contextlib import suppress
from typing import Any

import mcp_types as types
from asgiref.sync import sync_to_async
from django.core.serializers.json import DjangoJSONEncoder
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from jaw_web import limits
from jaw_web.access.middleware import DISK_FULL
from jaw_web.access.tokens import identify
from jaw_web.errors import Forbidden, Refused
from jaw_web.names import no_such
from jaw_web.shortages import is_disk_full
from jaw_web.validation import validated
from tasks_app.actions.inbox import take_news
from tasks_app.tools import (
    file_tools,
    leader_tools,
    member_tools,
    owner_tools,
    preview_tools,
    pull_request_tools,
    schedule_tools,
    takeover_tools,
)
from tasks_app.tools.base import Agent, Rank, Tool

TOOLS: dict[str, type[Tool]] = {
    tool.tool_name(): tool
    for module in (
        member_tools,
        leader_tools,
        file_tools,
        owner_tools,
        schedule_tools,
        pull_request_tools,
        takeover_tools,
        preview_tools,
    )
    for tool in module.TOOLS
}
AGENT = "jaw.agent"
NO_IDENTITY = "Send `Authorization: Bearer TOKEN`. A run's token ends with the run; `jaw mcp` prints the boss's."
INSTRUCTIONS = "The board and inbox of a Jaw Web team. The panel starts, checks and merges tasks by itself: never poll."


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
    agent = await sync_to_async(_admit)(token.strip()) if scheme.lower() == "bearer" else None
    if agent is None:
        await JSONResponse({"error": NO_IDENTITY}, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        return
    # Daphne sends no lifespan events in which to start a shared manager, and a stateless one has nothing to share.
    manager = StreamableHTTPSessionManager(
        _server, stateless=True, json_response=True, max_request_body_size=limits.REQUEST_BYTES
    )
    async with manager.run():
        await manager.handle_request({**scope, AGENT: agent}, receive, send)


def _admit(token: str) -> Agent | None:
    caller = identify(token)
    with suppress(Forbidden):  # its run has just been halted
        return Agent.of(caller) if caller else None
    return None


def _news(agent: Agent) -> str:
    with suppress(Forbidden):
        return take_news(agent.caller)
    return ""


def _agent(context: ServerRequestContext[Any, Any]) -> Agent:
    assert context.request is not None
    agent: Agent = context.request.scope[AGENT]
    return agent


def _offered(agent: Agent) -> dict[str, type[Tool]]:
    return {name: tool for name, tool in TOOLS.items() if tool.rank <= agent.rank}


async def _list_tools(context: ServerRequestContext[Any, Any], params: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[types.Tool(**tool.listing()) for tool in _offered(_agent(context)).values()])


async def _call_tool(
    context: ServerRequestContext[Any, Any], params: types.CallToolRequestParams
) -> types.CallToolResult:
    agent = _agent(context)
    try:
        text, failed = await _answer(agent, params.name, params.arguments or {}), False
    except Refused as refusal:
        text, failed = str(refusal), True
    except Exception as error:
        if not is_disk_full(error):
            raise
        return types.CallToolResult(content=[types.TextContent(text=str(DISK_FULL))], is_error=True)
    news = "" if agent.rank == Rank.BOSS else await sync_to_async(_news)(agent)
    return types.CallToolResult(
        content=[types.TextContent(text=each) for each in (text, news) if each], is_error=failed
    )


async def _answer(agent: Agent, name: str, arguments: dict[str, Any]) -> str:
    if name not in TOOLS:
        raise no_such("tool", name, _offered(agent))
    # Some models send null for each argument that they leave out.
    tool = validated(TOOLS[name], {key: value for key, value in arguments.items() if value is not None})
    return json.dumps(await tool.answer(agent), cls=DjangoJSONEncoder, ensure_ascii=False)


_server: Server[Any] = Server(
    "jaw",
    title="Jaw Web",
    instructions=INSTRUCTIONS,
    on_list_tools=_list_tools,
    on_call_tool=_call_tool,
    get_tool_input_schema=lambda name: None,
)
