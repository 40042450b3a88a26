"""`run --gdb`: GDB's remote protocol, for the RTL and for the model."""
