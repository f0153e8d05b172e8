"""The PC. boxes.py reads the boxes of creatures, and computer.py has the routines that work its menus."""
