"""What the adapters for Red and Crystal share. This is a library for them, and no adapter itself.

Start at `game.PokemonGame`. It implements `bridge.game.Game` from parts that each game subclasses:

    reader.py        memory to snapshots, with screens.py (the call stack), surroundings.py and text_box.py
    input/           single presses, the cursor, battle actions, and the interfaces for walking and menus
    pc/              the boxes of creatures, and the routines for the PC
    rulebook.py      the tables' shape, and the core of the damage formula; move_roles.py has moves' effects

creatures.py, progress.py, maps.py, open_menu.py, text.py and saves.py hold formats that both games use.
aliases.py gives things and areas the names that players use.
"""
