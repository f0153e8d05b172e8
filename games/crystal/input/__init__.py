"""The routines that press buttons. Each is a generator of presses that looks at the game after every one.

Start at pad.py, on which the others are built: walking.py for the map, menus.py and pack.py for the start
menu and shops, computer.py for the PC, battle_menu.py for battles, and opening.py from power-on to the
first step.
"""
