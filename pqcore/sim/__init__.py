"""Machine, and its three engines."""
