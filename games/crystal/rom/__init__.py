"""What is read from the cartridge image, once. Start at `world.read_world`.

The atlas: maps.py parses the maps, terrain.py gives their tiles roles, things.py finds people and items,
links.py the warps and edges, and mechanisms.py the doors and switches. The rules: rulebook.py and items.py.
places.py names maps and sprites, text.py decodes text, and scripts.py reads the byte code of events.
aliases.toml has the names that players use.
"""
