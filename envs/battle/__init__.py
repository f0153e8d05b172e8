"""Battle-v0 and BattleSim-v0: one environment, over the emulator or over a simulator of roles."""
