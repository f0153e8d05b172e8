"""What is read from the running game. Nothing here presses or writes. Start at `reader.CrystalReader`.

It builds a snapshot from screens.py (which menu is open), open_menu.py (its entries), surroundings.py (the
position and the people nearby), party.py (creatures and battles) and progress.py (facts and milestones).
memory.py reads banked memory, and clock.py the time of day.
"""
