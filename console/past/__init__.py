"""Reading a run's files, to say what was so at any moment.

`history` and `tree_log` index the logs as they grow. From them, `decisions` finds what the planner and the
battler had in hand, and `order_log` what became of an operator's orders. `causes` sums up the failures,
`event_lines` words an event, and `knowledge` reads the graph.
"""
