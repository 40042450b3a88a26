"""pqcore as a LiteX CPU. Only cpu.py imports LiteX, which is an optional extra."""
