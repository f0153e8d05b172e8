"""The routines that press buttons in both games, and the cursor that they steer by. Start at `pad.py`."""
