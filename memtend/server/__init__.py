"""The doors for agents and operators: MCP, HTTP and the review page."""
