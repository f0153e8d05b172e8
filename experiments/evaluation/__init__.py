"""Measuring one part of the agent by itself. Whole playthroughs are compared in `study/`.

`walks.py` and `battles.py` (`tallgrass evaluate`) score a policy against the baselines on the emulator.
`quiz.py` (`tallgrass quiz`) scores a planner on the decisions of `quiz_questions.py`, which `quiz_making.py`
generates. `bench.py` and `env_bench.py` (`tallgrass bench`) measure speed. `intervals.py` has the confidence
intervals.
"""
