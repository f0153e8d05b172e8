"""Builds the menu planner's prompt. Start at `prompt.py`, which fits it to a token budget.

`observation_text.py` puts the situation into words, `recipes.py` picks the how-tos that apply, and
`templates.py` reads the files in planner/prompts/.
"""
