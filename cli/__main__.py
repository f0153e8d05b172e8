"""`python -m tallgrass.cli` is the `tallgrass` command."""

from .main import main

main()
