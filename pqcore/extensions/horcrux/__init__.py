"""HORCRUX's 32 instructions, with its authors' encodings. Each module is one of five groups."""
