"""The web console: watch, steer and look back on runs in a browser."""
