"""One run of the agent: its main loop, and the folder that records it.

Start with `loop`, the main loop. `launch` has `play` and `resume`, which hand a `playthrough` its settings.
`folder` and `records` say what is on disk; `logs`, `event_log`, `keyframes` and `checkpoints` write it.
`provenance` records what a run was made with, and `viewer` is the interface that the console implements.
`client_link` answers an MCP client while the game waits, and `dropped_calls` keeps what a resume cuts.
"""
