"""The MCP tools that agents call. Each is a thin front on an action, so rights are the same as everywhere."""
