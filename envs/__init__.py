"""The emulator, observations and Gymnasium environments."""
