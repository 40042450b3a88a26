"""The core with its RAM and peripherals."""
