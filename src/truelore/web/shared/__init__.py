"""The shared server: the live release over HTTP and MCP, for those who hold a token."""
