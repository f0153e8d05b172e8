"""Skills: the tree's leaves. Each is a short goal, a test of it, and the routine that presses for it.

Start at `base.py`. `field.py` acts on the map, `dialogue.py` on text and questions, `battle.py` on the battle
menu, and `menus.py` on the bag, the party, shops and storage. `manual.py` presses what the planner chose.
"""
