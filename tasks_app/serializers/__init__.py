"""Rows as JSON, for the API and the MCP tools."""
