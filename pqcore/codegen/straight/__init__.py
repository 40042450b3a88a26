"""Long straight-line functions, whose values outnumber the registers."""
