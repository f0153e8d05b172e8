"""The procedural generator of Meadow's worlds. Start at `image.build_cartridge`, and then `world.generate`.

The land: plot.py is one area, which outdoors.py, indoors.py, buildings.py and wilds.py lay out.
The people: cast.py places them, errands.py gives them fetch quests, and scripts.py assembles what they say.
The rest: tables.py for species, moves and items, names.py, and art.py and portraits.py for the graphics.
"""
