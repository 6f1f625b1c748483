"""Serving agents and operators: MCP, HTTP and the review page."""
