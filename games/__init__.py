"""The game adapters: all the code that knows a particular game. The other layers see `bridge.game.Game`.

Start at `cartridge.load_cartridge`, which reads an image and has `adapters.choose_adapter` pick its adapter.
red/, crystal/ and meadow/ are the adapters, and pokemon/ holds what the first two share. The other files are
for any adapter: staging.py (writing states) and onlooking.py (decoding actions) are protocols, and banks.py,
story_files.py and notes.py read tables, the story and the guide. docs/adding-a-game.md says how to write one.
"""
