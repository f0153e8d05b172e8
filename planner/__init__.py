"""The slow layer: it chooses the next subgoal. Start at `base.py`, the interface of a planner.

- `journal_planner.py` is the base class for one's own, and `registry.py` builds one from `--planner`.
- `knowledge.py` decides what a planner may know, and `wording.py` puts subgoals into words.
- `options/` lists the candidate subgoals, and `memory/` holds what a run has learned.
- `commands/` is the command language, and `tools/` what a capable model or an MCP client sees and calls.
- `runtime/` calls the planner during a run, and passes subgoals and outcomes to and from the tree.
- `scripted/` has the planners of rules, and `llm/` those that ask a model, with the text in `prompts/`.
"""
