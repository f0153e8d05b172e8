"""The web console: watch, steer and look back on runs in a browser.

Start with `routes`, the HTTP API behind the page in static/. `access` guards it, and `server` serves it.
- Stored runs: `run_index` finds them, `cards` sums them up, `past` reads their logs, and `moments` puts a
  moment together.
- A live run, in the game's process: `live_run` is its viewer, and `watch` obeys the operator's `orders`.
  `scenes` and `trail` describe what it shows.
- A live run, in the server's process: `relay` takes the pipe, `live` the sockets; `commands` completes text.
- `mcp_server` serves the planner's tools to an MCP client.
"""
