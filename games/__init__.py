"""The game adapters: all the code that knows a particular game. The other layers see `bridge.game.Game`.

Start at `cartridge.load_cartridge`, which reads an image and has `adapters.choose_adapter` pick its adapter.
Each subfolder is an adapter, except for one that holds what two adapters share. The other files here are
for any adapter: staging.py and onlooking.py are protocols, and banks.py, story_files.py and notes.py read
tables, the story and the guide. docs/adding-a-game.md says how to write an adapter.
"""
