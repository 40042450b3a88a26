"""The in-order pipeline. Start at `core.py`. Nothing here names an extension."""
